import { z } from 'zod';
import { falseRejectRate } from '../calibration/settings.js';
import { scoreRows } from '../detections.js';
import { argmax, logSumExp } from '../vectors.js';
import type { Detector } from './detector.js';

const schema = z
  .strictObject({ kind: z.literal('max-softmax'), falseRejectRate })
  .describe('Maximum softmax probability (Hendrycks and Gimpel 2017).');

const detector: Detector<z.output<typeof schema>, { readonly kind: 'max-softmax'; readonly warnings: string[] }> = {
  fit: ({ kind }) => ({ kind, warnings: [] }),
  detect: (_, { logits }) =>
    scoreRows(logits, logits.cols, (values) => {
      const identity = argmax(values);
      // ln((1 − p) / p) ranks bursts as 1 − p does, and still tells them apart once p has rounded to 1.
      return { identity, score: logSumExp(values, 1, identity) - values[identity] };
    }),
  needsThresholds: true,
  alignment: () => 'shift',
};

export const maxSoftmax = { schema, ...detector };
