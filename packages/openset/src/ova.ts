import { InputError, isUsable, rowOf, type Matrix } from '@radioprint/core';
import { checkShape, rejectAll, type Detections } from './detections.js';
import { argmax } from './vectors.js';

/**
 * The one-vs-all rule: accept the class with the largest logit if its sigmoid reaches `threshold`.
 * The score is minus that logit.
 */
export function predictOva(logits: Matrix, threshold: number): Detections {
  if (!(threshold > 0 && threshold < 1)) {
    throw new InputError(`The OvA threshold is a probability, above 0 and below 1, not ${threshold}.`);
  }
  checkShape('The OvA logits', logits, logits.rows, logits.cols);
  const detections = rejectAll(logits.rows, logits.cols);
  for (let row = 0; row < logits.rows; row++) {
    const values = rowOf(logits, row);
    if (!isUsable(values)) continue;
    const best = argmax(values);
    detections.identities[row] = best;
    detections.scores[row] = -values[best];
    if (1 / (1 + Math.exp(-values[best])) >= threshold) detections.labels[row] = best;
  }
  return detections;
}
