import { InputError } from '@radioprint/core';
import FFT from 'fft.js';

const MAX_FFT_SIZE = 2 ** 24;

/** Fill `input` with interleaved complex values, call `run`, and read the unscaled spectrum from `output`. */
export interface FftPlan {
  readonly input: Float64Array;
  readonly output: Float64Array;
  run(): void;
}

const plans = new Map<number, FftPlan>();

export const nextPowerOfTwo = (size: number): number => 2 ** Math.ceil(Math.log2(Math.max(2, size)));

/** Plans of one size share their arrays, so `input` holds whatever was left in it. */
export function planFft(size: number): FftPlan {
  let plan = plans.get(size);
  if (!plan) {
    if (size !== nextPowerOfTwo(size) || size > MAX_FFT_SIZE) {
      throw new InputError(`An FFT size is a power of two from 2 to ${MAX_FFT_SIZE}, not ${size}.`);
    }
    const fft = new FFT(size);
    const input = new Float64Array(2 * size);
    const output = new Float64Array(2 * size);
    plans.set(size, (plan = { input, output, run: () => fft.transform(output, input) }));
  }
  return plan;
}
