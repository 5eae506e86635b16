import { z } from 'zod';

export const falseRejectRate = z
  .number()
  .gt(0)
  .max(0.5, 'a rate is a share of at most 0.5, such as 0.05 for 5%')
  .optional()
  .describe('The share of genuine bursts to reject. The threshold then comes from bursts held out from training.');

/** A fence stands on the median: a higher quantile follows whichever class drifted, and opens the gate for all. */
const FENCE_RATE = 0.5;

export const fence = z
  .number()
  .min(1)
  .max(100)
  .optional()
  .describe('Unless a rate is asked for, reject beyond this multiple of the median held-out distance.');

/** The conformal rate that a detector's settings ask for, and the factor on the thresholds that it gives. */
export function calibrationOf(settings: {
  kind: string;
  falseRejectRate?: number;
  fence?: number;
}): { rate: number; factor: number } | undefined {
  if (settings.falseRejectRate !== undefined) return { rate: settings.falseRejectRate, factor: 1 };
  return settings.fence === undefined ? undefined : { rate: FENCE_RATE, factor: settings.fence };
}
