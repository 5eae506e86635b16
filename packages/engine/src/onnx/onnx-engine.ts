import { messageOf } from '@radioprint/core';
import ort from 'onnxruntime-node';
import type { Engine, EngineOptions, Program, ProgramDefinition } from '../engine.js';
import { EngineUnavailableError, isOutOfMemory } from '../errors.js';
import { processorOf } from '../processors.js';
import { compileProgram } from './program.js';

const NEEDS = {
  cuda:
    'It needs an NVIDIA driver, CUDA and cuDNN, and the CUDA provider that onnxruntime-node downloads when it is ' +
    'installed with ONNXRUNTIME_NODE_INSTALL=cuda12.',
  webgpu: 'It needs a GPU with a Vulkan, Metal or Direct3D 12 driver.',
};

const PROBE: ProgramDefinition = {
  state: { x: { shape: [2, 2] } },
  inputs: {},
  step: (tf, { x }) => ({ outputs: { y: tf.matMul(x, x) } }),
};

/**
 * ONNX Runtime would quietly use the CPU in place of a device, so a small graph is run with that forbidden. Gives the
 * processor that ran it.
 */
async function checkDevice(options: EngineOptions): Promise<string> {
  const { device } = options;
  if (device === 'cpu') return processorOf(device);
  let program: Program | undefined;
  try {
    program = await compileProgram(PROBE, { ...options, wholeGraphOnDevice: true });
    await program.run({});
    return processorOf(device);
  } catch (error) {
    if (error instanceof EngineUnavailableError) throw error;
    const reason = isOutOfMemory(error) ? 'Its memory is full.' : NEEDS[device];
    throw new EngineUnavailableError(
      `The onnx engine cannot run on ${device}. ${reason} ONNX Runtime said: ${messageOf(error).trim()}`,
      { cause: error },
    );
  } finally {
    await program?.dispose();
  }
}

export async function createOnnxEngine(options: EngineOptions): Promise<Engine> {
  return {
    name: 'onnx',
    device: options.device,
    processor: await checkDevice(options),
    // onnxruntime-node has no tensor in CUDA memory.
    keepsStateOnGpu: options.device === 'webgpu',
    description: `onnxruntime-node ${ort.env.versions.node}`,
    compile: (definition) => compileProgram(definition, options),
  };
}
