import { InputError } from '@radioprint/core';
import { checkLabels, type Detections } from '../detections.js';

/**
 * Rates as a threshold on the score rises: one point that accepts nothing, then one for each distinct score.
 * `trueAccept` against `falseAccept` is the ROC curve, and `correctAccept` against it the OSCR curve.
 */
export interface OpenSetCurves {
  /** A burst is accepted when its score is at most this. */
  readonly thresholds: number[];
  /** The share of unknown bursts accepted. */
  readonly falseAccept: number[];
  /** The share of authorized bursts accepted. */
  readonly trueAccept: number[];
  /** The share of authorized bursts accepted and rightly named. */
  readonly correctAccept: number[];
}

/** Null unless there are both authorized and unknown bursts. A NaN score counts as the most strange. */
export function openSetCurves(
  truth: ArrayLike<number>,
  { identities, scores }: Pick<Detections, 'identities' | 'scores'>,
  classes: number,
): OpenSetCurves | null {
  checkLabels('truth', truth, truth.length, classes);
  checkLabels('identities', identities, truth.length, classes);
  if (scores.length !== truth.length) {
    throw new InputError(`There are ${scores.length} scores for ${truth.length} bursts. Give one for each burst.`);
  }
  const ranked = scores.map((score) => (Number.isNaN(score) ? Infinity : score));
  const unknown = ranked.filter((_, i) => truth[i] === classes).sort();
  const authorized = ranked.filter((_, i) => truth[i] < classes).sort();
  const correct = ranked.filter((_, i) => truth[i] < classes && identities[i] === truth[i]).sort();
  if (unknown.length === 0 || authorized.length === 0) return null;

  const thresholds = Array.from(ranked.sort().filter((score, i) => i === 0 || score !== ranked[i - 1]));
  const shareAccepted = (sorted: Float64Array, total: number) => {
    let accepted = 0;
    const shares = [0];
    for (const threshold of thresholds) {
      while (accepted < sorted.length && sorted[accepted] <= threshold) accepted++;
      shares.push(accepted / total);
    }
    return shares;
  };
  return {
    thresholds: [-Infinity, ...thresholds],
    falseAccept: shareAccepted(unknown, unknown.length),
    trueAccept: shareAccepted(authorized, authorized.length),
    correctAccept: shareAccepted(correct, authorized.length),
  };
}

/** By trapezoids, so a tie between an authorized and an unknown burst counts half. */
export function areaUnder(x: readonly number[], y: readonly number[]): number {
  let area = 0;
  for (let i = 1; i < x.length; i++) area += ((x[i] - x[i - 1]) * (y[i] + y[i - 1])) / 2;
  return Math.min(area, 1); // Rounding can carry a perfect curve just past 1.
}

/** Where the ROC curve, with straight lines between its points, has as many false accepts as false rejects. */
export function equalErrorRate({ falseAccept, trueAccept }: OpenSetCurves): number {
  const gap = (i: number) => falseAccept[i] - (1 - trueAccept[i]);
  const past = falseAccept.findIndex((_, i) => gap(i) >= 0);
  const along = gap(past - 1) / (gap(past - 1) - gap(past));
  return falseAccept[past - 1] + along * (falseAccept[past] - falseAccept[past - 1]);
}
