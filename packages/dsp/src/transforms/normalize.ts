import { InputError, rowOf, type Matrix } from '@radioprint/core';
import { amplify, countSamples, meanPower, peakPower } from '../iq.js';

export const NORMALIZATIONS = ['none', 'unit-power', 'peak'] as const;
export type Normalization = (typeof NORMALIZATIONS)[number];

const REFERENCE_POWER = { 'unit-power': meanPower, peak: peakPower };

/**
 * Scales each row in place, so that the mean (`unit-power`) or the largest (`peak`) of its I² + Q² is 1.
 * An all-zero burst stays zero, and a NaN stays a NaN.
 */
export function normalizeBursts(bursts: Matrix, method: Normalization): void {
  if (!NORMALIZATIONS.includes(method)) {
    throw new InputError(`There is no normalisation "${method}". Use ${NORMALIZATIONS.join(', ')}.`);
  }
  if (method === 'none') return;
  countSamples(bursts.cols);
  for (let row = 0; row < bursts.rows; row++) {
    const burst = rowOf(bursts, row);
    const power = REFERENCE_POWER[method](burst);
    if (power > 0) amplify(burst, 1 / Math.sqrt(power));
  }
}
