import { InputError } from '@radioprint/core';

// Everywhere in this package, I/Q is one Float32Array: sample n is iq[2n] + j·iq[2n + 1].

export interface Complex {
  readonly re: number;
  readonly im: number;
}

export const ZERO: Complex = { re: 0, im: 0 };

export const powerFromDb = (db: number): number => 10 ** (db / 10);
export const amplitudeFromDb = (db: number): number => 10 ** (db / 20);
export const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/** The number of complex samples in `values` interleaved values. */
export function countSamples(values: number): number {
  if (values % 2 !== 0) {
    throw new InputError(`I/Q data holds pairs of values, I then Q, but this has an odd number of them (${values}).`);
  }
  return values / 2;
}

/** Mean of I² + Q². The sum is in float64, where no square of a float32 overflows or vanishes. */
export function meanPower(iq: Float32Array): number {
  const samples = countSamples(iq.length);
  let even = 0;
  let odd = 0;
  let i = 0;
  // Two samples a turn, here and in `amplify`, halve what the loop itself costs.
  for (; i + 3 < iq.length; i += 4) {
    even += iq[i] ** 2 + iq[i + 1] ** 2;
    odd += iq[i + 2] ** 2 + iq[i + 3] ** 2;
  }
  if (i < iq.length) even += iq[i] ** 2 + iq[i + 1] ** 2;
  return samples === 0 ? 0 : (even + odd) / samples;
}

/** The largest I² + Q². */
export function peakPower(iq: Float32Array): number {
  let peak = 0;
  for (let i = 0; i < iq.length; i += 2) {
    const power = iq[i] * iq[i] + iq[i + 1] * iq[i + 1];
    if (power > peak) peak = power;
  }
  return peak;
}

/** Multiplies by a real gain, in place. */
export function amplify(iq: Float32Array, gain: number): void {
  let i = 0;
  for (; i + 3 < iq.length; i += 4) {
    iq[i] *= gain;
    iq[i + 1] *= gain;
    iq[i + 2] *= gain;
    iq[i + 3] *= gain;
  }
  for (; i < iq.length; i++) iq[i] *= gain;
}

/** Multiplies by e^(j·angleRad), in place. */
export function rotatePhase(iq: Float32Array, angleRad: number): void {
  const cos = Math.cos(angleRad);
  const sin = Math.sin(angleRad);
  for (let i = 0; i < iq.length; i += 2) multiplySample(iq, i, cos, sin);
}

/** Multiplies the sample whose I is at `index` by re + j·im. */
export function multiplySample(iq: Float32Array, index: number, re: number, im: number): void {
  const inPhase = iq[index];
  const quadrature = iq[index + 1];
  iq[index] = inPhase * re - quadrature * im;
  iq[index + 1] = inPhase * im + quadrature * re;
}
