import { InputError, rowOf } from '@radioprint/core';
import { z } from 'zod';
import { falseRejectRate } from '../calibration/settings.js';
import { checkShape, scoreRows, WORST_SCORE } from '../detections.js';
import { argmax } from '../vectors.js';
import type { Detector } from './detector.js';

const schema = z
  .strictObject({
    kind: z.literal('head'),
    sigmas: z.number().gt(0).max(1e6).default(3).describe('How far below 1 a sigmoid may fall, in its deviations.'),
    falseRejectRate,
  })
  .describe("The network's own decision, under the losses disc, dclass and ova.");

export interface FittedHead {
  readonly kind: 'head';
  /** The logit that each class must exceed. */
  readonly bounds: readonly number[];
  /** Disc tells authorized from outlier alone, so every identity is label 0. */
  readonly namesNobody: boolean;
  readonly warnings: string[];
}

/** The logit of max(0.5, 1 − sigmas · σ), where σ² is the mean square of 1 − sigmoid over genuine training bursts. */
function boundOf(genuineLogits: number[], sigmas: number): number {
  const squares = genuineLogits.filter(Number.isFinite).map((logit) => 1 / (1 + Math.exp(logit)) ** 2);
  if (squares.length === 0) return WORST_SCORE;
  const sigma = Math.sqrt(squares.reduce((sum, square) => sum + square, 0) / squares.length);
  const margin = Math.min(Math.max(sigmas * sigma, Number.EPSILON), 0.5);
  return Math.log((1 - margin) / margin);
}

const detector: Detector<z.output<typeof schema>, FittedHead> = {
  fit({ kind, sigmas }, { logits }, labels, { classes, blocks }) {
    if (!blocks) throw new InputError('The head detector needs a network with the loss disc, dclass or ova.');
    const genuine = Array.from({ length: classes }, (): number[] => []);
    labels.forEach((label, row) => genuine[label]?.push(rowOf(logits, row)[label]));
    const pooled = boundOf(genuine.flat(), sigmas);
    const bounds = genuine.map((own) => (blocks === 'dclass' ? 0 : blocks === 'disc' ? pooled : boundOf(own, sigmas)));
    return { kind, bounds, namesNobody: blocks === 'disc', warnings: [] };
  },

  detect({ bounds }, { logits }) {
    checkShape('The logits', logits, logits.rows, bounds.length);
    return scoreRows(logits, bounds.length, (values) => {
      const passing = values.map((logit, k) => (logit > bounds[k] ? logit : -Infinity));
      const rejects = passing.every((logit) => logit === -Infinity);
      const identity = argmax(rejects ? values : passing);
      return { identity, score: -values[identity], rejects };
    });
  },
  alignment: ({ namesNobody }) => (namesNobody ? 'none' : 'shift'),
};

export const head = { schema, ...detector };
