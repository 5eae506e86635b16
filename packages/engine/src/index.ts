export { mapValues, sizeOf } from './arrays.js';
export { createEngine, DEVICES, ENGINE_NAMES } from './create-engine.js';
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
export { EngineUnavailableError } from './errors.js';
