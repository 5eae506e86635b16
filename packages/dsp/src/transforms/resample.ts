import { InputError } from '@radioprint/core';
import { countSamples } from '../iq.js';
import { createFilterBank, filterAt, type FilterBank } from './polyphase.js';

// The filter is that of SciPy's resample_poly: a sinc with ten zero crossings a side, under a Kaiser window.
const ZERO_CROSSINGS = 10;
const KAISER_BETA = 5;
/** Rounding a position to 1/2048 of a sample errs by under −62 dB, which is less than the filter does. */
const MAX_PHASES = 2048;
const MAX_RATIO = 10_000;
const MAX_OUTPUT_SAMPLES = 2 ** 29;
const MAX_CLOCK_PPM = 100_000;
const MAX_CLOCK_RATIO = 1 + MAX_CLOCK_PPM * 1e-6;
const CACHED_BANKS = 16;

function besselI0(x: number): number {
  let sum = 1;
  for (let k = 1, term = 1; term > 1e-17 * sum; k++) sum += term *= (x / (2 * k)) ** 2;
  return sum;
}

/** `stretch` is the distance between zero crossings: 1 to interpolate, and the ratio to decimate. */
function designBank(phases: number, stretch: number): FilterBank {
  const windowedSinc = (position: number) => {
    const t = position / stretch;
    if (Math.abs(t) >= ZERO_CROSSINGS) return 0;
    const sinc = t === 0 ? 1 : Math.sin(Math.PI * t) / (Math.PI * t);
    return sinc * besselI0(KAISER_BETA * Math.sqrt(1 - (t / ZERO_CROSSINGS) ** 2));
  };
  const bank = createFilterBank(windowedSinc, phases, Math.ceil(ZERO_CROSSINGS * stretch), stretch * MAX_CLOCK_RATIO);
  const gain = phases / bank.taps.reduce((sum, tap) => sum + tap);
  return { ...bank, taps: bank.taps.map((tap) => tap * gain) };
}

// Designing a bank costs far more than filtering one burst with it.
const banks = new Map<string, FilterBank>();

function filterBank(phases: number, stretch: number): FilterBank {
  const key = `${phases}/${stretch}`;
  let bank = banks.get(key);
  if (!bank) {
    if (banks.size >= CACHED_BANKS) banks.clear();
    banks.set(key, (bank = designBank(phases, stretch)));
  }
  return bank;
}

/** The fewest phases that hold every multiple of `step` exactly, or else enough to come close. */
function phasesFor(step: number): number {
  const most = Math.ceil(MAX_PHASES / Math.max(1, step));
  for (let phases = 1; phases < most; phases++) {
    if (Math.abs(step * phases - Math.round(step * phases)) < 1e-11) return phases;
  }
  return most;
}

/**
 * Changes the sample rate by any ratio, with no delay, removing what would alias. The result has
 * ceil(samples × toRate / fromRate) samples.
 */
export function resample(iq: Float32Array, fromRate: number, toRate: number): Float32Array {
  const step = fromRate / toRate;
  if (!(fromRate > 0 && step <= MAX_RATIO && step >= 1 / MAX_RATIO)) {
    throw new InputError(
      `Cannot resample from ${fromRate} to ${toRate}: the rates must be positive, and at most ${MAX_RATIO} times apart.`,
    );
  }
  const samples = Math.ceil((countSamples(iq.length) * toRate) / fromRate);
  if (samples > MAX_OUTPUT_SAMPLES) {
    throw new InputError(`Resampling would give ${samples} samples, over ${MAX_OUTPUT_SAMPLES}. Resample it in parts.`);
  }
  return step === 1 ? iq.slice() : filterAt(iq, filterBank(phasesFor(step), Math.max(1, step)), 0, step, samples);
}

export interface Timing {
  /** In samples, whole or not. Negative moves the signal earlier. */
  readonly delay?: number;
  /** How fast the transmitter's clock runs against the receiver's, in parts per million. */
  readonly clockPpm?: number;
}

/** A copy of the same length with a delay and a clock error: y[n] = x((n − delay)·(1 + clockPpm/10⁶)). */
export function retime(iq: Float32Array, { delay = 0, clockPpm = 0 }: Timing): Float32Array {
  if (!(Math.abs(delay) <= MAX_OUTPUT_SAMPLES && Math.abs(clockPpm) <= MAX_CLOCK_PPM)) {
    throw new InputError(
      `A delay must be within ±${MAX_OUTPUT_SAMPLES} samples and a clock error within ±${MAX_CLOCK_PPM} ppm, ` +
        `not ${delay} and ${clockPpm}. Use resample for a larger change of rate.`,
    );
  }
  const step = 1 + clockPpm * 1e-6;
  return filterAt(iq, filterBank(MAX_PHASES, 1), -delay * step, step, countSamples(iq.length));
}
