import type { Tensor, TensorFlow } from '@radioprint/engine';
import { z } from 'zod';
import type { Loss } from './loss.js';

export const scaleSchema = z.number().positive().max(1000).describe('The factor from cosines to logits.');

export const asoftmaxSchema = z
  .strictObject({ kind: z.literal('asoftmax'), s: scaleSchema.default(1) })
  .describe('Cross-entropy on scaled cosines, with no margin.');

/** Each row over max(its norm, 1e-12). The floor is under the root so that a zero row has a finite gradient. */
const unitRows = (tf: TensorFlow, rows: Tensor) =>
  tf.div(rows, tf.sqrt(tf.maximum(tf.sum(tf.square(rows), 1, true), 1e-24)));

/** Logits are s · cos θ, for the angle θ between the feature vector and each class's row of the weight. */
export const asoftmax = ({ s }: { s: number }): Loss => ({
  head:
    (classes) =>
    ([features]) => ({
      outputShape: [classes],
      weights: [
        { name: 'head.weight', shape: [classes, features], initial: { bound: Math.sqrt(6 / (features + classes)) } },
      ],
      multiplyAdds: features * classes,
      apply: ({ tf, weights }, x) =>
        tf.mul(tf.matMul(unitRows(tf, x), unitRows(tf, weights['head.weight']), false, true), s),
    }),
});
