import { InputError } from '@radioprint/core';
import { z } from 'zod';
import { falseRejectRate } from '../calibration/settings.js';
import { checkShape } from '../detections.js';
import { predictOva } from '../ova.js';
import type { Detector } from './detector.js';

const schema = z
  .strictObject({
    kind: z.literal('ova'),
    threshold: z.number().gt(0).lt(1).default(0.9).describe('δ: the least sigmoid output that is accepted.'),
    mode: z
      .enum(['frozen', 'joint'])
      .default('frozen')
      .describe(
        'frozen fits the head on a finished extractor, as the paper says; joint trains both, as its code does.',
      ),
    falseRejectRate,
  })
  .describe('One-vs-all: one sigmoid for each authorized transmitter, and a threshold on the largest.');

export interface FittedOva {
  readonly kind: 'ova';
  readonly threshold: number;
  readonly classes: number;
  readonly warnings: string[];
}

const detector: Detector<z.output<typeof schema>, FittedOva> = {
  fit: ({ kind, threshold }, _train, _labels, { classes }) => ({ kind, threshold, classes, warnings: [] }),
  detect({ threshold, classes }, { features, ovaLogits }) {
    if (!ovaLogits) throw new InputError('The ova detector needs ovaLogits, the output of a one-vs-all head.');
    checkShape('ovaLogits', ovaLogits, features.rows, classes);
    return predictOva(ovaLogits, threshold);
  },
  alignment: () => 'shift',
};

export const ova = { schema, ...detector };
