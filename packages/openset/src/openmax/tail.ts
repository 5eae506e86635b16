import { fitSortedTail, HALF_SCORE, weibullProbability, weibullScore, type Weibull } from '../weibull.js';
import type { OpenMaxSettings } from './settings.js';

/** Where a class ends: a Weibull fit, or a step at the largest training distance where no fit exists. */
export type Tail = ({ readonly kind: 'weibull' } & Weibull) | { readonly kind: 'step'; readonly limit: number };

/** A fit always rejects the largest training distance, so a smaller class than this cannot keep 99% of its own. */
export const SMALLEST_ADAPTIVE_CLASS = 100;

/** The tail sizes that each variant tries, largest first, in percent of the class. */
const SEARCH = { paper: { from: 100, to: 1 }, reference: { from: 10, to: 2 } };

/** `sorted` holds a class's training distances in ascending order. */
export function fitTail(sorted: Float64Array, { variant, tail, translation }: OpenMaxSettings): Tail {
  const fit = (size: number) => fitSortedTail(sorted.subarray(-size), translation);
  const weibull = tail === 'adaptive' ? searchTail(sorted, variant, fit) : fit(tail);
  return weibull ? { kind: 'weibull', ...weibull } : { kind: 'step', limit: sorted[sorted.length - 1] };
}

/** Huang et al.'s adaptive tail: the largest one whose fit accepts 99% of the class. */
function searchTail(
  sorted: Float64Array,
  variant: OpenMaxSettings['variant'],
  fit: (size: number) => Weibull | null,
): Weibull | null {
  const n = sorted.length;
  // w rises with distance, so 99% are accepted exactly when this one is.
  const mustAccept = sorted[Math.ceil((99 * n) / 100) - 1];
  let last: Weibull | null = null;
  for (let percent = SEARCH[variant].from; percent >= SEARCH[variant].to; percent--) {
    const size = Math.max(2, Math.floor((percent * n) / 100));
    if (size === last?.tailSize) continue;
    const candidate = fit(size);
    if (!candidate) break; // Its values are all equal, and so are those of every smaller tail.
    if (weibullProbability(candidate, mustAccept) < 0.5) return candidate;
    last = candidate;
  }
  if (variant === 'reference' || !last) return last;
  const tiesForLargest = n - sorted.indexOf(sorted[n - 1]);
  return fit(tiesForLargest + 1);
}

export function outlierProbability(tail: Tail, distance: number): number {
  if (tail.kind === 'weibull') return weibullProbability(tail, distance);
  return distance <= tail.limit ? 0 : 1;
}

const LEAST_STEP_WIDTH = 1e-6;

/** Crosses `HALF_SCORE` where `outlierProbability` crosses one half, so that classes can share one threshold. */
export function outlierScore(tail: Tail, distance: number): number {
  if (tail.kind === 'weibull') return weibullScore(tail, distance);
  return HALF_SCORE + (distance - tail.limit) / Math.max(tail.limit, LEAST_STEP_WIDTH);
}
