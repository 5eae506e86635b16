/** This machine cannot run the engine on the device that was asked for. The message says what is missing. */
export class EngineUnavailableError extends Error {
  override readonly name = 'EngineUnavailableError';
}

// Both runtimes throw plain errors, so only their words tell.
const OUT_OF_MEMORY = [
  /out of memory/i, // CUDA, V8
  /Failed to allocate memory|Available memory of \d+ is smaller than requested/, // ONNX Runtime's arena
  /CU(BLAS|DNN)_STATUS_\w*ALLOC(ATION)?_FAILED/,
  /OOM when allocating/, // TensorFlow
  /OUT_OF_(DEVICE_|HOST_)?MEMORY|E_OUTOFMEMORY/, // the CUDA driver, Vulkan, Direct3D
  /std::bad_alloc|Array buffer allocation failed/,
];

/** Whether a device or the host ran out of memory. Takes an error, its message, or a dead process's error output. */
export function isOutOfMemory(failure: unknown): boolean {
  if (typeof failure === 'string') return OUT_OF_MEMORY.some((words) => words.test(failure));
  if (typeof failure !== 'object' || failure === null) return false;
  const { message, cause } = failure as Error;
  return isOutOfMemory(message) || isOutOfMemory(cause);
}
