import ort from 'onnxruntime-node';
import type { EngineOptions } from '../engine.js';
import { encodeModel } from './graph/encode.js';
import type { Wire } from './graph/wire.js';

/** `keptOnDevice` names the outputs that stay in WebGPU buffers. */
export function openSession(
  inputs: Readonly<Record<string, Wire>>,
  outputs: Readonly<Record<string, Wire>>,
  { device, threads, wholeGraphOnDevice = false }: EngineOptions,
  keptOnDevice: readonly string[] = [],
): Promise<ort.InferenceSession> {
  return ort.InferenceSession.create(encodeModel(inputs, outputs), {
    executionProviders: [device],
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    // The lowerings have chosen layouts and fused what pays. The optimiser would only take time.
    graphOptimizationLevel: 'disabled',
    logSeverityLevel: 3,
    extra: { session: { disable_cpu_ep_fallback: wholeGraphOnDevice && device !== 'cpu' ? '1' : '0' } },
    ...(keptOnDevice.length > 0 && {
      preferredOutputLocation: Object.fromEntries(keptOnDevice.map((name) => [name, 'gpu-buffer' as const])),
    }),
  });
}
