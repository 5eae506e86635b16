import { InputError } from '@radioprint/core';
import { countSamples, multiplySample, peakPower } from '../iq.js';
import { nextPowerOfTwo, planFft } from './fft.js';

// Both estimators answer in cycles per sample, and `shiftFrequency(iq, -offset)` removes what they find.

/**
 * For a signal that repeats every `period` samples (Moose, 1994), such as the short training field of Wi-Fi: the phase
 * that it gains in a period. The range is ±1/(2·period). With a period of 1, it is the centre of the spectrum.
 */
export function estimateOffsetFromRepeats(iq: Float32Array, period = 1): number {
  const samples = countSamples(iq.length);
  if (!Number.isInteger(period) || period < 1 || period >= samples) {
    throw new InputError(`The period must be a whole number of samples, under the ${samples} given, not ${period}.`);
  }
  let re = 0;
  let im = 0;
  for (let i = 0, later = 2 * period; later < iq.length; i += 2, later += 2) {
    re += iq[later] * iq[i] + iq[later + 1] * iq[i + 1];
    im += iq[later + 1] * iq[i] - iq[later] * iq[i + 1];
  }
  return Math.atan2(im, re) / (2 * Math.PI * period);
}

/** Scaled to a peak of 1 first, since a high power of raw converter counts would overflow. */
function raised(iq: Float32Array, order: number): Float32Array {
  const gain = 1 / Math.sqrt(peakPower(iq) || 1);
  const result = new Float32Array(iq.length);
  for (let i = 0; i < iq.length; i += 2) {
    result[i] = 1;
    for (let k = 0; k < order; k++) multiplySample(result, i, gain * iq[i], gain * iq[i + 1]);
  }
  return result;
}

const binPower = (spectrum: Float64Array, bin: number) => spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2;

function strongestBin(spectrum: Float64Array): number {
  let best = 0;
  for (let bin = 0, most = 0; 2 * bin < spectrum.length; bin++) {
    const power = binPower(spectrum, bin);
    if (power > most) {
      most = power;
      best = bin;
    }
  }
  return best;
}

/**
 * The frequency of the strongest spectral line of iq^order, over `order`. Use 1 for a signal with a carrier, such as
 * ADS-B, 2 for BPSK, and 4 for QPSK and QAM. The range is ±1/(2·order).
 */
export function estimateOffsetFromSpectrum(iq: Float32Array, order = 1): number {
  if (!Number.isInteger(order) || order < 1 || order > 16) {
    throw new InputError(`The order must be a whole number from 1 to 16, not ${order}.`);
  }
  // Padding to twice the length puts three bins on the main lobe, for the parabola below.
  const size = nextPowerOfTwo(2 * countSamples(iq.length));
  const fft = planFft(size);
  const { input, output } = fft;
  input.set(order === 1 ? iq : raised(iq, order));
  input.fill(0, iq.length);
  fft.run();

  const best = strongestBin(output);
  const magnitudeAt = (bin: number) => Math.sqrt(binPower(output, bin & (size - 1)));
  const below = magnitudeAt(best - 1);
  const peak = magnitudeAt(best);
  const above = magnitudeAt(best + 1);
  const curvature = 2 * peak - below - above;
  const frequency = (best + (curvature === 0 ? 0 : (above - below) / (2 * curvature))) / size;
  return (frequency - Math.round(frequency)) / order;
}
