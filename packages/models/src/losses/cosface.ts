import { z } from 'zod';
import { asoftmax, scaleSchema } from './asoftmax.js';
import type { Loss } from './loss.js';

export const cosfaceSchema = z
  .strictObject({
    kind: z.literal('cosface'),
    s: scaleSchema.default(8),
    m: z.number().min(0).max(2).default(0.2).describe('The margin, as a difference of cosines.'),
  })
  .describe('CosFace: scaled cosines, with a margin taken from the cosine of the true class.');

/** The true class's logit becomes s · (cos θ − m) (Wang et al. 2018). */
export const cosface = ({ s, m }: z.infer<typeof cosfaceSchema>): Loss => ({
  ...asoftmax({ s }),
  withMargin: (tf, logits, targets) => tf.sub(logits, tf.mul(targets, s * m)),
});
