// One threshold for each class: a burst is accepted when its score is at most that of its best identity.
import { conformalThreshold, quantile, trainingThreshold } from '@radioprint/core';
import { WORST_SCORE, type Detections } from '../detections.js';

export const ACCEPTS_NOTHING = -WORST_SCORE;

/**
 * What makes the scores of different classes comparable, so that they can be pooled: nothing, subtracting the class's
 * median training score, or also dividing by the distance from that median to the 90th percentile.
 */
export type Alignment = 'none' | 'shift' | 'shift-and-scale';

/** Ascending, by best identity. Bursts that are not authorized, or that could not be scored, are left out. */
export function scoresByClass({ identities, scores }: Detections, labels: Int32Array, classes: number): Float64Array[] {
  const groups = Array.from({ length: classes }, (): number[] => []);
  identities.forEach((identity, row) => {
    if (labels[row] < classes && scores[row] < WORST_SCORE) groups[identity].push(scores[row]);
  });
  return groups.map((group) => Float64Array.from(group).sort());
}

export const thresholdsFromTraining = (training: Float64Array[]): number[] =>
  training.map((scores) => (scores.length > 0 ? trainingThreshold(scores) : ACCEPTS_NOTHING));

function frameOf(training: Float64Array, alignment: Alignment) {
  if (alignment === 'none') return { origin: 0, unit: 1 };
  const origin = quantile(training, 0.5);
  return { origin, unit: alignment === 'shift' ? 1 : quantile(training, 0.9) - origin || 1 };
}

/**
 * Pools the held-out scores of all classes, since a small class cannot support a low rate alone. They are aligned by
 * the training scores, which keeps held-out and new bursts exchangeable.
 */
export function thresholdsFromHeldOut(
  training: Float64Array[],
  heldOut: Float64Array[],
  alignment: Alignment,
  rate: number,
): number[] {
  const everyone = Float64Array.from(training.flatMap((scores) => [...scores])).sort();
  const frames = training.map((scores) => frameOf(scores.length > 0 ? scores : everyone, alignment));
  const align = (score: number, k: number) => (score - frames[k].origin) / frames[k].unit;
  const limit = conformalThreshold(
    heldOut.flatMap((scores, k) => Array.from(scores, (score) => align(score, k))),
    rate,
  );
  return frames.map(({ origin, unit }) => origin + unit * limit);
}
