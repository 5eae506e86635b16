import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';

export interface Machine {
  readonly node: string;
  readonly platform: string;
  readonly cpu: string;
  readonly cores: number;
  /** As nvidia-smi lists them: name, memory and driver version. */
  readonly nvidiaGpus: string[];
}

export function describeMachine(): Machine {
  const query = ['--query-gpu=name,memory.total,driver_version', '--format=csv,noheader'];
  const { status, stdout } = spawnSync('nvidia-smi', query, { encoding: 'utf8', timeout: 10_000 });
  return {
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    cpu: cpus()[0]?.model.trim() ?? 'unknown CPU',
    cores: availableParallelism(),
    nvidiaGpus: status === 0 ? stdout.trim().split(/\r?\n/) : [],
  };
}
