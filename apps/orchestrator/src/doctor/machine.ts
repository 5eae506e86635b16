import { availableParallelism } from 'node:os';
import { cpuModel, queryNvidiaGpus } from '@radioprint/engine';

export interface Machine {
  readonly node: string;
  readonly platform: string;
  readonly cpu: string;
  readonly cores: number;
  /** As nvidia-smi lists them: name, memory and driver version. */
  readonly nvidiaGpus: string[];
}

export function describeMachine(): Machine {
  return {
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpuModel(),
    cores: availableParallelism(),
    nvidiaGpus: queryNvidiaGpus(['name', 'memory.total', 'driver_version']),
  };
}
