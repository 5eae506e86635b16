import { Random } from '@radioprint/core';
import type { Arrays, Program, ProgramDefinition } from '../engine.js';
import { randomArrays } from './compare.js';

const shapes = { filter1: [3, 3, 2, 4], filter2: [3, 3, 4, 4], gain: [4], bias: [4], dense: [4 * 3 * 4, 3] };

/** Gradient descent on a small CNN, written as a user would, with nothing chosen to suit the engine. */
export const stockTrainingStep = (batch): ProgramDefinition => ({
  state: Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, { shape }])),
  inputs: { images: { shape: [batch, 7, 9, 2] }, scores: { shape: [batch, 3] } },
  step(tf, state, { images, scores }) {
    const targets = tf.softmax(scores);
    const { value, grads } = tf.valueAndGrads((filter1, filter2, gain, bias, dense) => {
      const x = tf.conv2d(images, filter1, 1, 'same');
      const { mean, variance } = tf.moments(x, [0, 1, 2]);
      const y = tf.relu(tf.batchNorm(x, mean, variance, bias, gain));
      const z = tf.maxPool(tf.add(y, tf.tanh(tf.conv2d(y, tf.div(filter2, 6), 1, 'same'))), 2, 2, 'valid');
      return tf.losses.softmaxCrossEntropy(targets, tf.div(tf.matMul(tf.reshape(z, [batch, -1]), dense), 7));
    })(Object.values(state));
    const next = Object.entries(state).map(([name, weight], i) => [name, tf.sub(weight, tf.mul(grads[i], 0.1))]);
    return { state: Object.fromEntries(next), outputs: { loss: value } };
  },
});

/** The state after three steps from a seeded start. Disposes of the program. */
export async function trainBriefly(program: Program, { state, inputs }: ProgramDefinition): Promise<Arrays> {
  const random = new Random([1]);
  await program.setState(randomArrays(state, random));
  for (let step = 0; step < 3; step++) await program.run(randomArrays(inputs, random));
  return program.getState().finally(() => program.dispose());
}
