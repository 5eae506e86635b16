import { InputError } from '@radioprint/core';
import { planFft } from '../transforms/fft.js';
import { ADSB_BURST_SAMPLES } from './burst.js';

export const ADSB_TENSOR_SHAPE: readonly number[] = [32, 32, 3];

const POINTS = ADSB_BURST_SAMPLES;
const OUTLIER_DEVIATIONS = 3;
const CLUSTERING_ROUNDS = 3;

const envelope = new Float64Array(POINTS);

/** Fills `envelope` with magnitudes, zeroes the outliers among them, and returns its extremes and its sum. */
function measureEnvelope(burst: Float32Array): { least: number; most: number; total: number } {
  let sum = 0;
  let squares = 0;
  for (let n = 0; n < POINTS; n++) {
    const power = burst[2 * n] ** 2 + burst[2 * n + 1] ** 2;
    squares += power;
    sum += envelope[n] = Math.sqrt(power);
  }
  const mean = sum / POINTS;
  // The least variance stands for rounding, which must not make outliers of a flat envelope.
  const limit = OUTLIER_DEVIATIONS * Math.sqrt(Math.max(1e-14 * squares, squares - sum * mean) / (POINTS - 1));
  let least = Infinity;
  let most = 0;
  let total = 0;
  for (let n = 0; n < POINTS; n++) {
    if (Math.abs(envelope[n] - mean) > limit) envelope[n] = 0;
    const level = envelope[n];
    if (level < least) least = level;
    if (level > most) most = level;
    total += level;
  }
  return { least, most, total };
}

/** Measures the envelope, and returns its off and on levels, by k-means from its extremes. */
function clusterLevels(burst: Float32Array): Float64Array {
  const { least, most, total } = measureEnvelope(burst);
  let low = least;
  let high = most;
  for (let round = 0; round < CLUSTERING_ROUNDS; round++) {
    const middle = (low + high) / 2;
    let highCount = 0;
    let highSum = 0;
    for (let n = 0; n < POINTS; n++) {
      const isHigh = +(envelope[n] >= middle);
      highCount += isHigh;
      highSum += isHigh * envelope[n];
    }
    // A flat envelope has one level only.
    if (highCount < POINTS) low = (total - highSum) / (POINTS - highCount);
    if (highCount > 0) high = highSum / highCount;
  }
  return Float64Array.of(low, high);
}

/**
 * The 32×32×3 input of Huang et al., from the 1024 points of `adsbBurst`. Point n of plane p is at 3n + p. Plane 0 is an
 * ideal two-level envelope less the real one; planes 1 and 2 are Re and Im of fftshift(FFT(burst − ideal envelope)).
 */
export function adsbTensor(burst: Float32Array): Float32Array {
  if (burst.length !== 2 * POINTS) {
    throw new InputError(`An ADS-B tensor needs ${POINTS} samples, not ${burst.length / 2}. Use adsbBurst first.`);
  }
  const levels = clusterLevels(burst);
  const middle = (levels[0] + levels[1]) / 2;
  const tensor = new Float32Array(3 * POINTS);
  const fft = planFft(POINTS);
  const { input, output } = fft;
  for (let n = 0; n < POINTS; n++) {
    const ideal = levels[+(envelope[n] >= middle)];
    tensor[3 * n] = ideal - envelope[n];
    input[2 * n] = burst[2 * n] - ideal;
    input[2 * n + 1] = burst[2 * n + 1];
  }
  fft.run();
  for (let n = 0; n < POINTS; n++) {
    const bin = n ^ (POINTS >> 1);
    tensor[3 * n + 1] = output[2 * bin];
    tensor[3 * n + 2] = output[2 * bin + 1];
  }
  return tensor;
}
