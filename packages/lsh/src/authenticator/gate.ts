import { rowOf, trainingThreshold, type Matrix, type Random } from '@radioprint/core';
import { MOST_KEPT, sampleRows } from '../arrays.js';
import { squaredDistance } from '../search/distance.js';
import { LEAST_SQUARE_ERROR, Rows } from '../search/rows.js';

/** Enough to place a 99th percentile, and it keeps the cost of enrolment linear. */
const MOST_LEFT_OUT = 300;
/** Rows that are nearer than this share of their length differ only by rounding. */
const COPY = 2 ** -22;

let kept: Rows | undefined;

function rowsHolding({ data, rows: count, cols }: Matrix): Rows {
  const rows = data.length > MOST_KEPT ? new Rows(cols) : (kept = kept?.dimensions === cols ? kept : new Rows(cols));
  rows.reserve(count);
  rows.data.set(data);
  return rows;
}

/**
 * The 99th percentile of the distances from one transmitter's references to the nearest other. A copy is not another,
 * or enrolling each burst twice would shut the gate. Undefined if there is nothing but copies.
 *
 * Only the few largest distances matter, so a row's search ends at the first neighbour within the percentile so far
 * (Bay and Schwabacher 2003).
 */
export function leaveOneOutGate(references: Matrix, random: Random): number | undefined {
  const { data, rows: count, cols } = references;
  const rows = rowsHolding(references);
  const leftOut = sampleRows(count, MOST_LEFT_OUT, random);
  const origin = new Float32Array(cols);
  /** Ascending. A search that ended early leaves a zero. */
  const squares = new Float64Array(leftOut.length);
  const leastSquares = new Float64Array(count);
  for (const row of leftOut) {
    const vector = rowOf(references, row);
    const copy = COPY ** 2 * squaredDistance(vector, 0, origin, Infinity);
    const bar = trainingThreshold(squares);
    rows.aimAt(vector);
    const exact = (other: number) => squaredDistance(data, other * cols, vector, Infinity);
    // No less than the nearest so far. Bursts that were recorded together tend to be alike, so the next goes first.
    let most = Infinity;
    for (let step = 1; step < count && most > bar; step++) {
      const other = (row + step) % count;
      const least = rows.leastSquare(other, Math.max(most, copy));
      leastSquares[other] = least <= copy && exact(other) <= copy ? Infinity : least;
      most = Math.min(most, leastSquares[other] * (1 + LEAST_SQUARE_ERROR));
    }
    if (most === Infinity) return undefined;
    if (most <= bar) continue;
    let nearest = Infinity;
    for (let other = 0; other < count; other++) {
      if (other !== row && leastSquares[other] <= most) nearest = Math.min(nearest, exact(other));
    }
    squares[0] = nearest;
    squares.sort();
  }
  return Math.sqrt(trainingThreshold(squares));
}
