import { InputError } from '@radioprint/core';
import { planFft } from '../transforms/fft.js';
import { ADSB_BURST_SAMPLES as POINTS } from './burst.js';

export const ADSB_TENSOR_SHAPE: readonly number[] = [32, 32, 3];

const OUTLIER_DEVIATIONS = 3;
const CLUSTERING_ROUNDS = 3;

const envelope = new Float64Array(POINTS);

/** Fills `envelope` with magnitudes, and zeroes the outliers among them. */
function measureEnvelope(burst: Float32Array): void {
  let sum = 0;
  for (let n = 0; n < POINTS; n++) sum += envelope[n] = Math.sqrt(burst[2 * n] ** 2 + burst[2 * n + 1] ** 2);
  const mean = sum / POINTS;
  let squares = 0;
  for (let n = 0; n < POINTS; n++) squares += (envelope[n] - mean) ** 2;
  const limit = OUTLIER_DEVIATIONS * Math.sqrt(squares / (POINTS - 1));
  for (let n = 0; n < POINTS; n++) if (Math.abs(envelope[n] - mean) > limit) envelope[n] = 0;
}

/** The off and on levels of `envelope`, by k-means from its extremes. */
function clusterLevels(): { low: number; high: number } {
  let low = Infinity;
  let high = 0;
  let total = 0;
  for (let n = 0; n < POINTS; n++) {
    if (envelope[n] < low) low = envelope[n];
    if (envelope[n] > high) high = envelope[n];
    total += envelope[n];
  }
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
  return { low, high };
}

/**
 * The 32×32×3 input of Huang et al., from the 1024 points of `adsbBurst`. Point n of plane p is at 3n + p. Plane 0 is an
 * ideal two-level envelope less the real one; planes 1 and 2 are Re and Im of fftshift(FFT(burst − ideal envelope)).
 */
export function adsbTensor(burst: Float32Array): Float32Array {
  if (burst.length !== 2 * POINTS) {
    throw new InputError(`An ADS-B tensor needs ${POINTS} samples, not ${burst.length / 2}. Use adsbBurst first.`);
  }
  measureEnvelope(burst);
  const { low, high } = clusterLevels();
  const middle = (low + high) / 2;
  const tensor = new Float32Array(3 * POINTS);
  const fft = planFft(POINTS);
  const { input, output } = fft;
  for (let n = 0; n < POINTS; n++) {
    const ideal = envelope[n] >= middle ? high : low;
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
