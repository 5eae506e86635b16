import { z } from 'zod';
import { asoftmax, scaleSchema } from './asoftmax.js';
import type { Loss } from './loss.js';

export const aamSchema = z
  .strictObject({
    kind: z.literal('aam'),
    s: scaleSchema.default(3),
    m: z.number().min(0).max(Math.PI).default(1).describe('The angular margin, in radians.'),
  })
  .describe('AAMSoftmax (ArcFace): scaled cosines, with a margin added to the angle of the true class.');

/** The true class's logit becomes s · cos(θ + m). Past θ + m = π, where that would rise again, it is s · (cos θ − m · sin m). */
export const aam = ({ s, m }: z.infer<typeof aamSchema>): Loss => ({
  ...asoftmax({ s }),
  withMargin(tf, logits, targets) {
    const [cosM, sinM] = [tf.cos(m), tf.sin(m)];
    const cos = tf.div(tf.sum(tf.mul(logits, targets), 1, true), s);
    // The floor keeps the gradient finite at θ = 0.
    const sin = tf.sqrt(tf.maximum(tf.sub(1, tf.square(cos)), 1e-12));
    // Of the comparisons, only greaterEqual may lie on a gradient's path in TensorFlow.js.
    const isPastPi = tf.greaterEqual(tf.neg(cosM), cos);
    const widened = tf.where(isPastPi, tf.sub(cos, tf.mul(sinM, m)), tf.sub(tf.mul(cos, cosM), tf.mul(sin, sinM)));
    return tf.add(logits, tf.mul(targets, tf.mul(tf.sub(widened, cos), s)));
  },
});
