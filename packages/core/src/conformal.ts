// Split conformal prediction (Vovk, Gammerman and Shafer 2005): a new burst is as likely to hold any rank among n
// held-out ones, so it scores above the r-th largest of them with probability r / (n + 1).
import { InputError } from './errors.js';

/** Forgives the rounding of products such as 0.07 × 100. */
const SLACK = 1e-9;

/** The fewest held-out bursts that can promise `rate`. */
export const burstsToCalibrate = (rate: number): number => Math.ceil(1 / rate - 1 - SLACK);

export function checkEnoughBursts(bursts: number, rate: number): void {
  if (bursts >= burstsToCalibrate(rate)) return;
  throw new InputError(
    `A false-reject rate of ${rate} takes ${burstsToCalibrate(rate)} held-out bursts of authorized transmitters, ` +
      `and there are ${bursts}. Hold out more, or ask for a higher rate.`,
  );
}

/** The lowest of `scores` that a new one exceeds with probability `rate` or less. */
export function conformalThreshold(scores: readonly number[], rate: number): number {
  checkEnoughBursts(scores.length, rate);
  const rank = Math.floor(rate * (scores.length + 1) + SLACK);
  return Float64Array.from(scores).sort()[scores.length - Math.max(rank, 1)];
}
