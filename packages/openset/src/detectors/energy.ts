import { z } from 'zod';
import { falseRejectRate } from '../calibration/settings.js';
import { scoreRows } from '../detections.js';
import { argmax, logSumExp } from '../vectors.js';
import type { Detector } from './detector.js';

const schema = z
  .strictObject({
    kind: z.literal('energy'),
    temperature: z.number().min(0.001).max(1000).default(1).describe('T. As it falls, only the largest logit counts.'),
    falseRejectRate,
  })
  .describe('Energy (Liu et al. 2020): −T·ln Σ exp(logit / T).');

export interface FittedEnergy {
  readonly kind: 'energy';
  readonly temperature: number;
  readonly warnings: string[];
}

const detector: Detector<z.output<typeof schema>, FittedEnergy> = {
  fit: ({ kind, temperature }) => ({ kind, temperature, warnings: [] }),
  detect: ({ temperature }, { logits }) =>
    scoreRows(logits, logits.cols, (values) => ({
      identity: argmax(values),
      score: -temperature * logSumExp(values, temperature),
    })),
  needsThresholds: true,
  alignment: () => 'shift',
};

export const energy = { schema, ...detector };
