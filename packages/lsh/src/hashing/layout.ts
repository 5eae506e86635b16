import { meanOf, Random } from '@radioprint/core';
import { sampleRows } from '../arrays.js';
import type { VectorStore } from '../search/vector-store.js';
import type { LshSettings } from '../options.js';

/** What decides the buckets, besides the seed. */
export interface Layout {
  readonly tables: number;
  readonly bits: number;
  readonly centre: Float32Array;
  /** The number of hashed vectors when this was chosen. */
  readonly chosenAt: number;
}

/** A layout lasts until the size has changed by this factor. */
const LIFESPAN = 4;
/** Fewer vectors than this go in one bucket: reading them all is as quick as probing. */
const LEAST_HASHED = 32;
/** Longer codes are matched less often, and so need more tables. */
const TABLES_PER_BIT = 0.6;
/** Enough to place the mean within 2% of the data's spread. */
const CENTRE_SAMPLE = 4096;

function centreOf(store: VectorStore, { centre, seed }: LshSettings): Float32Array {
  if (typeof centre !== 'string') return centre;
  if (centre === 'origin' || store.size === 0) return new Float32Array(store.dimensions);
  const slots = sampleRows(store.size, CENTRE_SAMPLE, new Random([seed, 'centre']));
  return Float32Array.from(meanOf(Array.from(slots, (slot) => store.row(slot))));
}

/** By default there are about as many buckets in a table as vectors, so few strangers share the query's. */
export function chooseLayout(store: VectorStore, settings: LshSettings): Layout {
  const { bits = store.size < LEAST_HASHED ? 0 : Math.round(Math.log2(store.size)) } = settings;
  const { tables = Math.max(1, Math.floor(TABLES_PER_BIT * bits)) } = settings;
  return { tables, bits, centre: centreOf(store, settings), chosenAt: store.size };
}

export function isOutgrown({ chosenAt }: Layout, size: number, { bits, centre }: LshSettings): boolean {
  const followsData = bits === undefined || centre === 'mean';
  return followsData && (size >= LIFESPAN * chosenAt || LIFESPAN * size <= chosenAt);
}
