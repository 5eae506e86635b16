import { InputError } from '@radioprint/core';

/** A two-parameter Weibull distribution of x = distance − `smallest` + `translation`, over the largest distances. */
export interface Weibull {
  readonly tailSize: number;
  /** The least distance in the tail. */
  readonly smallest: number;
  readonly translation: number;
  /** κ. It reaches 3e7 on tight tails, so x^κ is never formed. */
  readonly shape: number;
  /** μ = ln(λ / translation). The scale λ itself would round away the digits that κ magnifies. */
  readonly logScale: number;
}

/** The value of `weibullScore` at which the outlier probability is one half. */
export const HALF_SCORE = Math.log(Math.LN2);

/**
 * Fits the `tailSize` largest distances by maximum likelihood, as libMR's high-tail fit does.
 * Returns null when they are all equal, since no Weibull distribution fits a single value.
 */
export function fitWeibull(distances: ArrayLike<number>, tailSize: number, translation = 1): Weibull | null {
  if (!Number.isInteger(tailSize) || tailSize < 1 || tailSize > distances.length) {
    throw new InputError(
      `The tail size must be a whole number from 1 to ${distances.length}, the number of distances, not ${tailSize}.`,
    );
  }
  if (!(translation > 0 && translation < Infinity)) {
    throw new InputError(`The translation must be a positive number, not ${translation}.`);
  }
  const sorted = Float64Array.from(distances).sort();
  if (!sorted.every(Number.isFinite)) throw new InputError('A distance is NaN or infinite. Leave such values out.');
  return fitSortedTail(sorted.subarray(-tailSize), translation);
}

/** `tail` is in ascending order. */
export function fitSortedTail(tail: Float64Array, translation: number): Weibull | null {
  const smallest = tail[0];
  const range = Math.log1p((tail[tail.length - 1] - smallest) / translation);
  if (!(range > 0)) return null;

  // ln x follows a Gumbel distribution of minima. Mapped onto [−1, 0], its fit is equally well conditioned for any κ.
  const z = new Float64Array(tail.length);
  for (let i = 0; i < z.length; i++) z[i] = Math.log1p((tail[i] - smallest) / translation) / range - 1;
  const { spread, location } = fitGumbel(z);
  const shape = 1 / (range * spread);
  if (!Number.isFinite(shape)) return null;
  return { tailSize: tail.length, smallest, translation, shape, logScale: range * (1 + location) };
}

/**
 * Solves g(σ) = σ + mean(z) − Σ z·e^(z/σ) / Σ e^(z/σ) = 0 for z in [−1, 0]. g rises, and changes sign between 0 and
 * −mean(z), so Newton's method is kept inside that bracket.
 */
function fitGumbel(z: Float64Array): { spread: number; location: number } {
  const n = z.length;
  let mean = 0;
  let meanSquare = 0;
  for (let i = 0; i < n; i++) {
    mean += z[i] / n;
    meanSquare += (z[i] * z[i]) / n;
  }
  let low = 0;
  let high = -mean;
  let spread = Math.min(Math.sqrt(meanSquare - mean * mean), high);
  for (;;) {
    let total = 0;
    let first = 0;
    let second = 0;
    for (let i = 0; i < n; i++) {
      const weight = Math.exp(z[i] / spread);
      total += weight;
      first += weight * z[i];
      second += weight * z[i] * z[i];
    }
    const weightedMean = first / total;
    const g = spread + mean - weightedMean;
    const step = g / (1 + (second / total - weightedMean ** 2) / spread ** 2);
    if (g > 0) high = spread;
    else low = spread;
    if (!(Math.min(Math.abs(step), high - low) > 1e-11 * spread)) {
      return { spread, location: spread * Math.log(total / n) };
    }
    spread = spread - step > low && spread - step < high ? spread - step : (low + high) / 2;
  }
}

/** λ. */
export function weibullScale(fit: Weibull): number {
  return fit.translation * Math.exp(fit.logScale);
}

/** The outlier probability w = 1 − exp(−(x/λ)^κ), which libMR calls the w-score. */
export function weibullProbability(fit: Weibull, distance: number): number {
  const excess = (distance - fit.smallest) / fit.translation;
  return excess <= -1 ? 0 : -Math.expm1(-Math.exp(fit.shape * (Math.log1p(excess) - fit.logScale)));
}

const LEAST_SHIFTED = 1e-3;

/**
 * h = κ·ln(x/λ), which orders distances as w does but goes on rising after w has rounded to 1. The logarithm ends at
 * x = 0, well inside a class under Euclidean distances, so just above that point h continues along its tangent.
 */
export function weibullScore(fit: Weibull, distance: number): number {
  const excess = (distance - fit.smallest) / fit.translation;
  const shifted = 1 + excess;
  const logarithm =
    shifted < LEAST_SHIFTED ? Math.log(LEAST_SHIFTED) + shifted / LEAST_SHIFTED - 1 : Math.log1p(excess);
  return fit.shape * (logarithm - fit.logScale);
}
