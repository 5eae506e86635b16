import { InputError } from '@radioprint/core';
import { resample } from '../transforms/resample.js';
import { checkModeSRate } from './frame.js';

/** The rate and length of a record in the ADS-B dataset of Liu et al. (IEEE DataPort, doi:10.21227/1bxc-ke87). */
export const ADSB_SAMPLE_RATE = 10e6;
export const ADSB_BURST_SAMPLES = 1024;

export const ADSB_MASKS = ['address', 'authors', 'preamble', 'none'] as const;
export type AdsbMask = (typeof ADSB_MASKS)[number];

/** The points [from, to) that each mask keeps, ten to a microsecond. The address lies from 16 to 40 µs. */
const KEPT: Record<AdsbMask, readonly [from: number, to: number]> = {
  // One bit longer than the address, whose last pulse trails past 40 µs in any real receiver.
  address: [410, Infinity],
  authors: [256, Infinity],
  preamble: [0, 80],
  none: [0, Infinity],
};

/** The resampling filter reaches 5 µs at the lowest rate. */
const INPUT_POINTS = ADSB_BURST_SAMPLES + 50;

/** Zeroes, in place, each sample that lies outside the kept points. */
function blank(iq: Float32Array, [from, to]: readonly [number, number], sampleRate: number): Float32Array {
  const indexOf = (point: number) => 2 * Math.ceil((point * sampleRate) / ADSB_SAMPLE_RATE);
  return iq.fill(0, 0, indexOf(from)).fill(0, indexOf(to));
}

/** One message as 1024 masked points at 10 MS/s, zero-padded if short. `iq` starts at the preamble, and is not changed. */
export function adsbBurst(
  iq: Float32Array,
  { sampleRate, mask = 'address' }: { sampleRate: number; mask?: AdsbMask },
): Float32Array {
  checkModeSRate(sampleRate);
  if (!ADSB_MASKS.includes(mask)) throw new InputError(`There is no mask "${mask}". Use ${ADSB_MASKS.join(', ')}.`);
  const needed = iq.slice(0, 2 * Math.ceil((INPUT_POINTS * sampleRate) / ADSB_SAMPLE_RATE));
  // Blanked before resampling as well as after, or the filter would smear hidden bits into what is kept.
  const resampled = resample(blank(needed, KEPT[mask], sampleRate), sampleRate, ADSB_SAMPLE_RATE);
  const burst = new Float32Array(2 * ADSB_BURST_SAMPLES);
  burst.set(resampled.subarray(0, burst.length));
  return blank(burst, KEPT[mask], ADSB_SAMPLE_RATE);
}
