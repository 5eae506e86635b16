import { InputError } from '@radioprint/core';
import type { Device, Engine, EngineName, EngineOptions } from './engine.js';

export const ENGINE_NAMES = ['onnx', 'tensorflow'] as const satisfies readonly EngineName[];
export const DEVICES = ['cpu', 'cuda', 'webgpu'] as const satisfies readonly Device[];

/** Whether any machine could run this pair. */
export const runsOn = (name: EngineName, device: Device): boolean => name === 'onnx' || device !== 'webgpu';

// Runtimes are large, so each is loaded only when asked for.
const ENGINES: Record<EngineName, (options: EngineOptions) => Promise<Engine>> = {
  onnx: async (options) => (await import('./onnx/onnx-engine.js')).createOnnxEngine(options),
  tensorflow: async (options) => (await import('./tensorflow/tensorflow-engine.js')).createTensorflowEngine(options),
};

/** Throws EngineUnavailableError if the device cannot be had: nothing falls back to the CPU. */
export async function createEngine({
  name = 'onnx',
  device = 'cpu',
  threads = 1,
  wholeGraphOnDevice,
}: { name?: EngineName } & Partial<EngineOptions> = {}): Promise<Engine> {
  if (!ENGINE_NAMES.includes(name))
    throw new InputError(`No engine is called "${name}". Use ${ENGINE_NAMES.join(' or ')}.`);
  if (!DEVICES.includes(device)) throw new InputError(`No device is called "${device}". Use ${DEVICES.join(', ')}.`);
  if (!Number.isInteger(threads) || threads < 1) {
    throw new InputError(`threads must be a whole number from 1 up, not ${threads}.`);
  }
  return ENGINES[name]({ device, threads, wholeGraphOnDevice });
}
