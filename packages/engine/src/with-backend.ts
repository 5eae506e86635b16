import type { TensorFlow } from './engine.js';

/**
 * Runs synchronous `work` with `backend` active. The active backend is global, and engines share a process, so each
 * selects its own on every use. For a backend that starts synchronously, `setBackend` has acted by the time it returns.
 */
export function withBackend<Result>(tf: TensorFlow, backend: string, work: () => Result): Result {
  const previous = tf.getBackend() as string | null | undefined;
  if (previous === backend) return work();
  if (!tf.findBackendFactory(backend)) throw new Error(`No TensorFlow.js backend is registered as "${backend}".`);
  void tf.setBackend(backend);
  try {
    if (tf.backend() !== tf.findBackend(backend))
      throw new Error(`The TensorFlow.js backend "${backend}" did not start.`);
    return work();
  } finally {
    if (previous) void tf.setBackend(previous);
  }
}
