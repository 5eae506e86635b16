// Split conformal prediction (Vovk, Gammerman and Shafer 2005): a new burst is as likely to hold any rank among n
// held-out ones, so it scores above the r-th largest of them with probability r / (n + 1).
import { InputError } from '@radioprint/core';

/** Forgives the rounding of products such as 0.07 × 100. */
const SLACK = 1e-9;

/** The fewest held-out bursts that can promise `rate`. */
export const burstsToCalibrate = (rate: number): number => Math.ceil(1 / rate - 1 - SLACK);

/** The lowest of `scores` that a new one exceeds with probability `rate` or less. */
export function conformalThreshold(scores: ArrayLike<number>, rate: number): number {
  if (!(rate > 0 && rate < 1)) throw new InputError(`A false-reject rate is above 0 and below 1, not ${rate}.`);
  const needed = burstsToCalibrate(rate);
  if (scores.length < needed) {
    throw new InputError(
      `A false-reject rate of ${rate} takes ${needed} held-out bursts of authorized transmitters, and there are ` +
        `${scores.length}. Hold out more, or ask for a higher rate.`,
    );
  }
  const rank = Math.floor(rate * (scores.length + 1) + SLACK);
  return Float64Array.from(scores)
    .sort()
    .at(-Math.min(Math.max(rank, 1), scores.length))!;
}
