import type { Random } from '@radioprint/core';
import { z } from 'zod';
import type { Converter } from '../channels/receiver.js';
import { amplitudeFromDb } from '../iq.js';

/** One transmitter under one set of conditions, such as a day and a receiver. */
export interface Recording {
  readonly transmitter: string;
  readonly columns: Readonly<Record<string, string>>;
  /** Depends on `index` alone, not on which bursts were asked for before. */
  burst(index: number): Float32Array;
}

/** What a kind of fleet provides. Making one is cheap, whatever its size: all work waits for `recordings`. */
export interface FleetModel {
  /** Of one burst, channels last. */
  readonly shape: number[];
  readonly recordingCount: number;
  readonly burstsPerRecording: number;
  recordings(): Iterable<Recording>;
}

export const count = (fallback: number, most: number, description: string) =>
  z.int().min(1).max(most).default(fallback).describe(description);

export const transmittersField = (fallback: number) => count(fallback, 100_000, 'Transmitters, named tx1, tx2, ...');
export const burstsField = (fallback: number, per = 'transmitter') => count(fallback, 1_000_000, `Bursts per ${per}.`);
export const snrField = (fallback: number, description: string) =>
  z.number().min(-30).max(200).default(fallback).describe(description);
export const seedField = z.int().min(0).default(1).describe('Chooses the hardware, the payloads and the noise.');

export const numberedNames = (prefix: string, length: number): string[] =>
  Array.from({ length }, (_, i) => `${prefix}${i + 1}`);

type Ranges = Readonly<Record<string, readonly [low: number, high: number]>>;
export type Drawn<From extends Ranges> = Record<keyof From, number>;

/** A uniform draw from each range, in the order in which they are written. */
export function drawFrom<From extends Ranges>(ranges: From, random: Random): Drawn<From> {
  const entries = Object.entries(ranges).map(([name, [low, high]]) => [name, random.uniform(low, high)]);
  return Object.fromEntries(entries) as Drawn<From>;
}

/** 12 bits, with full scale 12 dB above a signal of unit power, or above the noise if that is stronger. */
export const converterFor = (snrDb: number): Converter => ({
  bits: 12,
  fullScale: 4 * Math.max(1, amplitudeFromDb(-snrDb)),
});
