import { createMatrix, InputError, type Matrix } from '@radioprint/core';
import { countSamples } from '../iq.js';
import { nextPowerOfTwo, planFft } from './fft.js';

/** Periodic cosine-sum windows: w[n] = Σ a_k·cos(2πkn/N). */
const WINDOWS = {
  hann: [0.5, -0.5],
  hamming: [0.54, -0.46],
  blackman: [0.42, -0.5, 0.08],
  rectangular: [1],
};
const MAX_VALUES = 2 ** 30;

export interface SpectrogramOptions {
  /** Samples per frame. Default 256. */
  readonly size?: number;
  /** Samples from one frame to the next. Default half a frame. */
  readonly hop?: number;
  /** Frames are padded with zeros to this power of two. Default the smallest that holds a frame. */
  readonly fftSize?: number;
  /** Default Hann. */
  readonly window?: keyof typeof WINDOWS;
}

/** They sum to 1, so that a tone of amplitude A reads A². Then their signs alternate, to move 0 Hz to the middle. */
function windowWeights(name: keyof typeof WINDOWS, size: number): Float64Array {
  if (!Object.hasOwn(WINDOWS, name)) {
    throw new InputError(`There is no window "${name}". Use ${Object.keys(WINDOWS).join(', ')}.`);
  }
  const terms = WINDOWS[name];
  const weights = new Float64Array(size).map((_, n) =>
    terms.reduce((sum, term, k) => sum + term * Math.cos((2 * Math.PI * k * n) / size), 0),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight, n) => weight / (n % 2 ? -total : total));
}

function weigh(iq: Float32Array, weights: Float64Array, out: Float64Array): void {
  for (let n = 0, k = 0; n < weights.length; n++, k = (k + 2) | 0) {
    const weight = weights[n];
    out[k] = weight * iq[k];
    out[k | 1] = weight * iq[k | 1];
  }
}

function writePower(spectrum: Float64Array, out: Float32Array, from: number): void {
  for (let k = 0, at = from; k < spectrum.length; k = (k + 2) | 0, at = (at + 1) | 0) {
    out[at] = spectrum[k] * spectrum[k] + spectrum[k | 1] * spectrum[k | 1];
  }
}

/**
 * Power against time and frequency: a row per whole frame, with the most negative frequency first and 0 Hz at column
 * cols/2. It equals SciPy's `spectrogram` with `scaling='spectrum'` and no detrending, shifted and transposed.
 */
export function spectrogram(iq: Float32Array, options: SpectrogramOptions = {}): Matrix {
  const { size = 256, hop = Math.ceil(size / 2), fftSize = nextPowerOfTwo(size), window = 'hann' } = options;
  if (!Number.isInteger(size) || !Number.isInteger(hop) || size < 2 || size > fftSize || hop < 1) {
    throw new InputError(
      `A spectrogram needs a whole size from 2 to ${fftSize} and a whole hop of 1 or more, not ${size} and ${hop}.`,
    );
  }
  const frames = Math.max(0, Math.floor((countSamples(iq.length) - size) / hop) + 1);
  if (frames * fftSize > MAX_VALUES) {
    throw new InputError(
      `This spectrogram would have ${frames * fftSize} values, over ${MAX_VALUES}. Use a longer hop.`,
    );
  }
  const fft = planFft(fftSize);
  const { input, output } = fft;
  const weights = windowWeights(window, size);
  const result = createMatrix(frames, fftSize);
  input.fill(0, 2 * size);
  for (let frame = 0; frame < frames; frame++) {
    weigh(iq.subarray(2 * frame * hop), weights, input);
    fft.run();
    writePower(output, result.data, frame * fftSize);
  }
  return result;
}
