export { mapValues, sizeOf } from './arrays.js';
export { createEngine, DEVICES, ENGINE_NAMES, runsOn } from './create-engine.js';
export { createEagerProgram } from './eager.js';
export type {
  Arrays,
  Device,
  Engine,
  EngineName,
  Program,
  ProgramDefinition,
  StepResult,
  Tensor,
  TensorFlow,
  Tensors,
  TensorSpec,
} from './engine.js';
export { exportOnnx } from './export.js';
export { EngineUnavailableError, isOutOfMemory } from './errors.js';
export { cpuModel, queryNvidiaGpus } from './processors.js';
export { installTensorflow } from './tensorflow/install.js';
export { engineEnvironment, missingEngine } from './tensorflow/requirements.js';
