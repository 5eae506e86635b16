import { rowOf, type Matrix, type Random } from '@radioprint/core';
import { z } from 'zod';
import { applyMultipath, drawMultipath } from '../channels/multipath.js';
import { addNoise } from '../channels/noise.js';
import { countSamples, meanPower, powerFromDb, radians, rotatePhase } from '../iq.js';
import { parseSettings } from '../settings.js';
import { retime } from './resample.js';

const probability = z.number().min(0).max(1).default(1).describe('The chance that a burst is changed.');

export const augmentationSchema = z.discriminatedUnion('kind', [
  z
    .strictObject({
      kind: z.literal('phase'),
      maxDegrees: z.number().min(0).max(180).default(180).describe('The angle is uniform within ± this.'),
      probability,
    })
    .describe('Rotates the carrier phase.'),
  z
    .strictObject({
      kind: z.literal('noise'),
      snrDb: z.number().min(-30).max(200).default(20).describe("The burst's own mean power over that of the noise."),
      spreadDb: z.number().min(0).max(100).default(0).describe("Each burst's SNR is uniform within snrDb ± this."),
      probability,
    })
    .describe('Adds white Gaussian noise.'),
  z
    .strictObject({
      kind: z.literal('shift'),
      maxSamples: z.number().min(0).max(65_536).default(4).describe('The delay is uniform within ± this.'),
      fractional: z.boolean().default(false).describe('Interpolate, to shift by parts of a sample too.'),
      probability,
    })
    .refine((shift) => shift.fractional || Number.isInteger(shift.maxSamples), {
      path: ['maxSamples'],
      message: 'Use a whole number, or set fractional: true',
    })
    .describe('Moves the burst in time, and fills the gap with zeros.'),
  z
    .strictObject({
      kind: z.literal('multipath'),
      echoes: z.int().min(1).max(64).default(2).describe('Echoes after the direct path, one per sample of delay.'),
      echoDb: z.number().min(-100).max(30).default(-15).describe('Their mean total power, over the direct path.'),
      decayDb: z.number().min(0).max(60).default(3).describe('How much weaker each echo is than the one before.'),
      probability,
    })
    .describe('Passes the burst through a random Rician channel.'),
]);
export type Augmentation = z.output<typeof augmentationSchema>;

function shiftWhole(iq: Float32Array, delay: number): void {
  const values = Math.min(iq.length, 2 * Math.abs(delay));
  if (delay > 0) iq.copyWithin(values, 0).fill(0, 0, values);
  else iq.copyWithin(0, values).fill(0, iq.length - values);
}

function augment(iq: Float32Array, augmentation: Augmentation, random: Random): void {
  switch (augmentation.kind) {
    case 'phase':
      return rotatePhase(iq, random.uniform(-1, 1) * radians(augmentation.maxDegrees));
    case 'noise': {
      const snrDb = augmentation.snrDb + random.uniform(-1, 1) * augmentation.spreadDb;
      return addNoise(iq, meanPower(iq) / powerFromDb(snrDb), random);
    }
    case 'shift': {
      const { maxSamples, fractional } = augmentation;
      if (fractional) return iq.set(retime(iq, { delay: random.uniform(-maxSamples, maxSamples) }));
      return shiftWhole(iq, random.integer(2 * maxSamples + 1) - maxSamples);
    }
    case 'multipath':
      return applyMultipath(iq, drawMultipath(augmentation, random));
  }
}

/** Applies the augmentations in order and in place, with fresh draws for each row. A row is one I/Q burst. */
export function augmentBursts(
  batch: Matrix,
  settings: readonly z.input<typeof augmentationSchema>[],
  random: Random,
): void {
  if (settings.length === 0) return;
  const augmentations = settings.map((each) => parseSettings(augmentationSchema, each, 'augmentation'));
  countSamples(batch.cols);
  for (let row = 0; row < batch.rows; row++) {
    const iq = rowOf(batch, row);
    for (const augmentation of augmentations) {
      if (random.uniform() < augmentation.probability) augment(iq, augmentation, random);
    }
  }
}
