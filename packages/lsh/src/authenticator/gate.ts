import { rowOf, trainingThreshold, type Matrix, type Random } from '@radioprint/core';
import { sampleRows } from '../arrays.js';
import { squaredDistance } from '../search/distance.js';

/** Enough to place a 99th percentile, and it keeps the cost of enrolment linear. */
const MOST_LEFT_OUT = 300;
/** Rows that are nearer than this share of their length differ only by rounding. */
const COPY = 2 ** -22;

/**
 * The 99th percentile of the distances from one transmitter's references to the nearest other. A copy is not another,
 * or enrolling each burst twice would shut the gate. Undefined if there is nothing but copies.
 *
 * Only the few largest distances matter, so a row's search ends at the first neighbour within the percentile so far
 * (Bay and Schwabacher 2003).
 */
export function leaveOneOutGate(references: Matrix, random: Random): number | undefined {
  const { data, rows: count, cols } = references;
  const leftOut = sampleRows(count, MOST_LEFT_OUT, random);
  const origin = new Float32Array(cols);
  /** Ascending. A search that ended early leaves a zero. */
  const squares = new Float64Array(leftOut.length);
  for (const row of leftOut) {
    const vector = rowOf(references, row);
    const copy = COPY ** 2 * squaredDistance(vector, 0, origin, Infinity);
    const bar = trainingThreshold(squares);
    let nearest = Infinity;
    // Bursts that were recorded together tend to be alike, so the next goes first.
    for (let step = 1; step < count && nearest > bar; step++) {
      const squared = squaredDistance(data, ((row + step) % count) * cols, vector, nearest);
      if (squared > copy) nearest = Math.min(nearest, squared);
    }
    if (nearest === Infinity) return undefined;
    if (nearest <= bar) continue;
    squares[0] = nearest;
    squares.sort();
  }
  return Math.sqrt(trainingThreshold(squares));
}
