import { messageOf } from '@radioprint/core';
import ort from 'onnxruntime-node';
import type { Engine, ProgramDefinition } from '../engine.js';
import { EngineUnavailableError } from '../errors.js';
import { compileProgram } from './program.js';
import type { SessionOptions } from './session.js';

const NEEDS = {
  cuda:
    'It needs an NVIDIA driver, CUDA and cuDNN, and the CUDA provider that onnxruntime-node downloads when it is ' +
    'installed with ONNXRUNTIME_NODE_INSTALL=cuda12.',
  webgpu: 'It needs a GPU with a Vulkan, Metal or Direct3D 12 driver.',
};

const PROBE: ProgramDefinition = {
  state: {},
  inputs: { x: { shape: [2, 2] } },
  step: (tf, _, { x }) => ({ outputs: { y: tf.matMul(x, x) } }),
};

/** ONNX Runtime would quietly use the CPU in place of a device, so a small graph is run with that forbidden. */
async function checkDevice(options: SessionOptions): Promise<void> {
  if (options.device === 'cpu') return;
  try {
    const program = await compileProgram(PROBE, { ...options, wholeGraphOnDevice: true });
    await program.run({ x: Float32Array.of(1, 2, 3, 4) }).finally(() => program.dispose());
  } catch (error) {
    throw new EngineUnavailableError(
      `The onnx engine cannot run on ${options.device}. ${NEEDS[options.device]} ONNX Runtime said: ${messageOf(error).trim()}`,
      { cause: error },
    );
  }
}

export async function createOnnxEngine(options: SessionOptions): Promise<Engine> {
  await checkDevice(options);
  return {
    name: 'onnx',
    device: options.device,
    description: `onnxruntime-node ${ort.env.versions.node}`,
    compile: (definition) => compileProgram(definition, options),
  };
}
