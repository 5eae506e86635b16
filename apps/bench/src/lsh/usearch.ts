import { createRequire } from 'node:module';
import type { Matrix } from '@radioprint/core';
import type { Index } from 'usearch';
import { cpuTimed } from '../benchmark.js';

export const THREADS = 1;
const ROWS_PER_CALL = 20_000;
const LONGEST_BUILD_MS = 240_000;

/** The inner product ranks unit vectors as distance does, with the least arithmetic. An `expansion` of 0 is its default. */
export function createUsearch(dimensions: number, expansion = 0): Index {
  // Loaded late, so that a platform without its binary can run the other benchmarks. Its ES module cannot find that binary.
  const { Index, MetricKind, ScalarKind } = createRequire(import.meta.url)('usearch') as typeof import('usearch');
  return new Index(dimensions, MetricKind.IP, ScalarKind.F32, 0, 0, expansion);
}

/** Each row's key is its number. It gives up once the latest pace would take the whole past four minutes. */
export function buildUsearch({ data, rows, cols }: Matrix): { index?: Index; ms: number } {
  const index = createUsearch(cols);
  let ms = 0;
  for (let start = 0; start < rows; start += ROWS_PER_CALL) {
    const end = Math.min(start + ROWS_PER_CALL, rows);
    const keys = BigUint64Array.from({ length: end - start }, (_, i) => BigInt(start + i));
    const latest = cpuTimed(() => index.add(keys, data.subarray(start * cols, end * cols), THREADS));
    ms += latest;
    const projected = ms + (latest * (rows - end)) / (end - start);
    if (end < rows && projected > LONGEST_BUILD_MS) return { ms: projected };
  }
  return { index, ms };
}
