import { CHIP_RATE, chipsOf } from '../adsb/frame.js';

export interface ModeSWaveform {
  readonly sampleRate: number;
  /** The length of the result. By default, the frame's. */
  readonly samples?: number;
  /** Where the preamble starts, in samples, whole or not. */
  readonly delay?: number;
  /** From 10% to 90% of the amplitude. */
  readonly riseUs?: number;
  readonly fallUs?: number;
  /** Added to each pulse's width at half amplitude. */
  readonly widthErrorUs?: number;
  readonly clockPpm?: number;
}

/** The integral, up to `t`, of a straight rise from 0 to 1 that lasts `duration` and is centred on t = 0. */
function rampArea(t: number, duration: number): number {
  if (t <= -duration / 2) return 0;
  return t >= duration / 2 ? t : (t + duration / 2) ** 2 / (2 * duration);
}

/**
 * A Mode S frame as trapezoidal pulses of amplitude 1 and phase 0, preamble included. Sample n is the mean from time n
 * to n + 1, so edges between samples keep their timing.
 */
export function modulateModeS(frame: Uint8Array, waveform: ModeSWaveform): Float32Array {
  const { sampleRate, delay = 0, riseUs = 0.05, fallUs = 0.05, widthErrorUs = 0, clockPpm = 0 } = waveform;
  const chips = chipsOf(frame);
  const samplesPerChip = sampleRate / CHIP_RATE / (1 + clockPpm * 1e-6);
  const samples = waveform.samples ?? Math.ceil(delay + chips.length * samplesPerChip);
  const samplesPerUs = sampleRate / 1e6;
  const rise = (riseUs / 0.8) * samplesPerUs;
  const fall = (fallUs / 0.8) * samplesPerUs;

  const iq = new Float32Array(2 * samples);
  for (let chip = 0; chip < chips.length; chip++) {
    if (!chips[chip]) continue;
    const on = delay + chip * samplesPerChip;
    // Pulses in neighbouring chips merge into one.
    if (chips[chip + 1]) chip++;
    const off = delay + (chip + 1) * samplesPerChip + widthErrorUs * samplesPerUs;
    const area = (t: number) => rampArea(t - on, rise) - rampArea(t - off, fall);
    const end = Math.min(samples, off + fall / 2);
    for (let n = Math.max(0, Math.floor(on - rise / 2)); n < end; n++) iq[2 * n] += area(n + 1) - area(n);
  }
  return iq;
}
