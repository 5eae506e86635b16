import { z } from 'zod';
import { aam, aamSchema } from './aam.js';
import type { Loss } from './loss.js';

export const subcenterSchema = aamSchema
  .extend({
    kind: z.literal('subcenter'),
    centers: z.int().min(1).max(64).default(3).describe('Directions that each transmitter may gather around.'),
  })
  .describe('Sub-centre ArcFace: AAMSoftmax with several centres for each transmitter, of which the nearest counts.');

/** Deng et al. 2020. Row k · centers + j of the head's weight is centre j of class k. */
export function subcenter({ s, m, centers }: z.infer<typeof subcenterSchema>): Loss {
  const single = aam({ kind: 'aam', s, m });
  return {
    ...single,
    head: (classes) => (shape) => {
      const everyCentre = single.head(classes * centers)(shape);
      return {
        ...everyCentre,
        outputShape: [classes],
        apply: (pass, x) => pass.tf.max(pass.tf.reshape(everyCentre.apply(pass, x), [-1, classes, centers]), 2),
      };
    },
  };
}
