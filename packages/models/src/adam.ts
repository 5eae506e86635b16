// Adam (Kingma and Ba 2015), as PyTorch computes it, with no weight decay.
import type { Tensor, TensorFlow, Tensors } from '@radioprint/engine';
import type { StepSettings } from './schedule.js';

const BETA2 = 0.999;
const EPSILON = 1e-8;

export const ADAM_COEFFICIENTS = 3;

/** What `adamUpdate` needs for `step` (from 0). Both bias corrections are moved into the step size and epsilon. */
export function adamCoefficients({ learningRate, beta1 }: StepSettings, step: number): number[] {
  const rootCorrection = Math.sqrt((1 - BETA2 ** (step + 1)) / (1 - BETA2));
  return [(learningRate * rootCorrection) / (1 - beta1 ** (step + 1)), EPSILON * rootCorrection, 1 - beta1];
}

export function adamUpdate(tf: TensorFlow, state: Tensors, gradient: Tensor, coefficients: Tensor): Tensors {
  const [stepSize, epsilon, uptake] = tf.unstack(coefficients);
  const firstMoment = tf.add(state.firstMoment, tf.mul(tf.sub(gradient, state.firstMoment), uptake));
  // Kept without its factor 1 − β2, which the coefficients make up for. That spares a pass over the weights.
  const secondMoment = tf.add(tf.mul(state.secondMoment, BETA2), tf.square(gradient));
  const direction = tf.div(firstMoment, tf.add(tf.sqrt(secondMoment), epsilon));
  return { parameters: tf.sub(state.parameters, tf.mul(direction, stepSize)), firstMoment, secondMoment };
}
