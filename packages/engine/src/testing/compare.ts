import { expect } from '@jest/globals';
import { Random } from '@radioprint/core';
import '@tensorflow/tfjs-backend-cpu';
import { mapValues, sizeOf } from '../arrays.js';
import { createEagerProgram } from '../eager.js';
import type { Arrays, Program, ProgramDefinition, Tensor, TensorFlow } from '../engine.js';
import type { Provider } from '../onnx/graph/operators.js';
import { compileProgram } from '../onnx/program.js';
import { record } from '../onnx/recorder.js';
import { tf } from '../tensorflow-js.js';

// Silences the advice to install tfjs-node.
tf.env().set('PROD', true);

export type Compute = (tf: TensorFlow, ...inputs: Tensor[]) => Tensor | Tensor[];

export const referenceProgram = (definition: ProgramDefinition): Program => createEagerProgram(tf, 'cpu', definition);

/** The graph that is made for `provider`, run on the CPU. */
export const onnxProgram = async (definition: ProgramDefinition, provider: Provider = 'cpu'): Promise<Program> =>
  compileProgram(definition, { device: 'cpu', threads: 1 }, record(definition, provider));

export function definitionOf(shapes: readonly (readonly number[])[], compute: Compute): ProgramDefinition {
  return {
    state: {},
    inputs: Object.fromEntries(shapes.map((shape, i) => [i, { shape }])),
    step: (tf, _, inputs) => ({
      outputs: Object.fromEntries([compute(tf, ...Object.values(inputs))].flat().entries()),
    }),
  };
}

export function randomArrays(specs: ProgramDefinition['inputs'], random: Random): Arrays {
  return mapValues(specs, ({ shape }) => Float32Array.from({ length: sizeOf(shape) }, () => random.normal()));
}

/** Each array must agree to `tolerance` times its largest value (or 1, if that is more). */
export function expectClose(actual: Arrays, expected: Arrays, tolerance = 2e-5): void {
  expect(mapValues(actual, (array) => array.length)).toEqual(mapValues(expected, (array) => array.length));
  for (const [name, array] of Object.entries(expected)) {
    let [scale, error] = [1, 0];
    for (let i = 0; i < array.length; i++) {
      if (Number.isFinite(array[i])) scale = Math.max(scale, Math.abs(array[i]));
      if (!Object.is(array[i], actual[name][i])) error = Math.max(error, Math.abs(array[i] - actual[name][i]));
    }
    if (!(error <= tolerance * scale)) throw new Error(`Output ${name} is off by ${error}, at a scale of ${scale}.`);
  }
}

/** The lowerings for the CPU and for a GPU must both give what TensorFlow.js's own kernels do, on seeded normal inputs. */
export async function expectSameAsTensorFlow(
  shapes: readonly (readonly number[])[],
  compute: Compute,
  tolerance?: number,
): Promise<void> {
  const definition = definitionOf(shapes, compute);
  const inputs = randomArrays(definition.inputs, new Random([JSON.stringify(shapes)]));
  const runOnce = (program: Program) => program.run(inputs).finally(() => program.dispose());
  const expected = await runOnce(referenceProgram(definition));
  for (const provider of ['cpu', 'webgpu'] as const)
    expectClose(await runOnce(await onnxProgram(definition, provider)), expected, tolerance);
}

/** Gives the result and its gradient for every input, under an upstream gradient that differs from element to element. */
export const withGradients =
  (compute: (tf: TensorFlow, ...inputs: Tensor[]) => Tensor): Compute =>
  (tf, ...inputs) => {
    const result = compute(tf, ...inputs);
    const upstream = tf.tensor(
      Float32Array.from({ length: result.size }, (_, i) => Math.cos(i * i + 1)),
      result.shape,
    );
    return [result, ...tf.grads((...inputs) => compute(tf, ...inputs))(inputs, upstream)];
  };

/** The ONNX operators that a computation needs. */
export function operatorsOf(definition: ProgramDefinition, provider: Provider): string[] {
  const { outputs, nextState } = record(definition, provider);
  const nodes = new Set([...Object.values(outputs), ...Object.values(nextState)].flatMap((wire) => wire.node ?? []));
  for (const node of nodes)
    for (const wire of [...node.inputs, ...(node.body?.outputs ?? [])]) if (wire.node) nodes.add(wire.node);
  return [...nodes].map((node) => node.operator);
}
