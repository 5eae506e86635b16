import { InputError } from '@radioprint/core';
import { checkNoOthers, checkPoint, checkWhole } from './checks.js';

export const MOST_TABLES = 256;
export const MOST_BITS = 30;
export const MOST_PROBES = 4096;
const DEFAULT_RECALL = 0.95;

/**
 * With none of `tables`, `bits` and `probes`, or with `recall`, the index gathers near vectors into groups and a search
 * goes on until it meets `recall`. Otherwise it is the plain scheme: every vector is hashed, and a search reads a fixed
 * number of buckets, which by default is the query's own in each table.
 */
export interface LshOptions {
  /** L. By default it follows the size of the index. */
  readonly tables?: number;
  /** b, the hyperplanes of each table. By default it follows the size of the index. */
  readonly bits?: number;
  /** The most buckets that a search reads, per table. The tables share them, and the likeliest go first. */
  readonly probes?: number;
  /** A search stops at this estimated chance of having met the nearest vector. By default 0.95; 1 is exact. */
  readonly recall?: number;
  /** Where the hyperplanes meet: by default the mean of the data, since features off the origin fill few buckets. */
  readonly centre?: 'mean' | 'origin' | Float32Array;
  /** Of the hyperplanes. By default 0. */
  readonly seed?: number;
}

export type LshSettings = LshOptions & Required<Pick<LshOptions, 'centre' | 'seed'>>;

/** Checks the options and fills in those that do not depend on the data. */
export function settingsOf(options: LshOptions, dimensions: number): LshSettings {
  const { tables, bits, probes, recall, centre = 'mean', seed = 0, ...others } = options;
  checkNoOthers(others, 'tables, bits, probes, recall, centre or seed');
  if (tables !== undefined) checkWhole('tables', tables, 1, MOST_TABLES);
  if (bits !== undefined) checkWhole('bits', bits, 0, MOST_BITS);
  if (probes !== undefined) checkWhole('probes', probes, 1, MOST_PROBES);
  checkWhole('seed', seed, 0, Number.MAX_SAFE_INTEGER);
  if (recall !== undefined && !(recall > 0 && recall <= 1)) {
    throw new InputError(`recall is ${recall}. Use a share above 0 and up to 1, such as ${DEFAULT_RECALL}.`);
  }
  const isNamed = centre === 'mean' || centre === 'origin';
  if (!isNamed) checkPoint('centre, unless it is "mean" or "origin",', centre, dimensions);

  const isFixed = recall === undefined && (tables ?? bits ?? probes) !== undefined;
  const effort = isFixed ? { probes: probes ?? 1 } : { probes, recall: recall ?? DEFAULT_RECALL };
  return { tables, bits, ...effort, centre: isNamed ? centre : centre.slice(), seed };
}
