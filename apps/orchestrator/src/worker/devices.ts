import { availableParallelism } from 'node:os';
import { InputError } from '@radioprint/core';
import type { Device } from '@radioprint/engine';

/** The devices of one worker, which are all of one kind. */
export interface DeviceChoice {
  kind: Device;
  places: DevicePlace[];
}

export interface DevicePlace {
  /** As the user names it: cpu, webgpu or cuda:1. */
  name: string;
  /** For the child processes that compute there. */
  environment: Record<string, string>;
}

/** A scheduler such as Slurm grants GPUs through CUDA_VISIBLE_DEVICES, so an index counts within that list. */
function cudaPlace(
  index: number,
  { CUDA_VISIBLE_DEVICES: granted, CUDA_DEVICE_ORDER }: NodeJS.ProcessEnv,
): DevicePlace {
  const name = `cuda:${index}`;
  const gpu = granted === undefined ? `${index}` : granted.split(',')[index]?.trim();
  if (!gpu || gpu.startsWith('-')) {
    throw new InputError(`There is no ${name}: CUDA_VISIBLE_DEVICES is "${granted}", and GPUs count from 0 within it.`);
  }
  // By default CUDA puts the fastest GPU first, and so disagrees with nvidia-smi.
  return { name, environment: { CUDA_VISIBLE_DEVICES: gpu, CUDA_DEVICE_ORDER: CUDA_DEVICE_ORDER ?? 'PCI_BUS_ID' } };
}

export function parseDevices(text: string, environment = process.env): DeviceChoice {
  if (text === 'cpu') return { kind: text, places: [{ name: text, environment: { CUDA_VISIBLE_DEVICES: '-1' } }] };
  if (text === 'webgpu') return { kind: text, places: [{ name: text, environment: {} }] };
  const indices = text.split(',').map((name) => {
    const match = /^cuda(?::(\d{1,3}))?$/.exec(name.trim());
    if (match) return Number(match[1] ?? 0);
    throw new InputError(
      `--device is "${text}". Give cpu, webgpu, or GPUs as in cuda:0,cuda:1. For two kinds of device, start two workers.`,
    );
  });
  if (new Set(indices).size < indices.length) {
    throw new InputError(`--device names a GPU twice in "${text}". To share one among tasks, raise --slots.`);
  }
  return { kind: 'cuda', places: indices.map((index) => cudaPlace(index, environment)) };
}

export const defaultSlots = ({ kind }: DeviceChoice) => (kind === 'cpu' ? availableParallelism() : 1);
