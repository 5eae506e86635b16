import { rowOf, trainingThreshold, type Matrix, type Random } from '@radioprint/core';
import { sampleRows } from '../arrays.js';
import { squaredDistance, subtract } from '../search/distance.js';
import { ROUNDING, UNDERFLOW } from '../simd/kernels.js';
import { Products } from '../simd/products.js';

/** Enough to place a 99th percentile, and it keeps the cost of enrolment linear. */
const MOST_LEFT_OUT = 300;
/** The references are compared in batches of this many, which bounds the memory. */
const BATCH = 512;

/**
 * For each of some rows, the squared distance to the nearest other. ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b in float32 rules out
 * nearly all pairs, given the most that it can be out by, and the rest are measured exactly.
 */
function nearestOthers(references: Matrix, leftOut: Int32Array): Float64Array {
  const { data, rows, cols } = references;
  const firstOther = leftOut.length === rows ? 0 : Products.after(leftOut.length);
  const products = new Products(32, firstOther + Math.min(rows, BATCH), cols);
  const energies = new Float64Array(rows);
  const offset = new Float64Array(cols);
  const origin = rowOf(references, 0);
  // From the first row, so that the error follows the spread of the rows and not their length.
  const place = (row: number, at: number) => {
    energies[row] = subtract(data, row * cols, origin, offset);
    products.setRow(at, offset);
  };
  leftOut.forEach(place);

  const nearest = new Float64Array(leftOut.length).fill(Infinity);
  const dots = new Float64Array(leftOut.length * Math.min(rows, BATCH));
  const leastSquares = new Float64Array(BATCH);
  const kept = 1 - 2 * (cols + 4) * ROUNDING;
  for (let start = 0; start < rows; start += BATCH) {
    const count = Math.min(BATCH, rows - start);
    if (firstOther > 0) for (let j = 0; j < count; j++) place(start + j, firstOther + j);
    products.multiply(0, leftOut.length, firstOther, count, dots);
    leftOut.forEach((row, i) => {
      let likeliest = 0;
      for (let j = 0; j < count; j++) {
        const least = kept * (energies[row] + energies[start + j]) - 2 * (dots[i * count + j] + cols * UNDERFLOW);
        // A product that overflowed says nothing.
        leastSquares[j] = start + j === row ? Infinity : Number.isFinite(least) ? Math.max(0, least) : 0;
        if (leastSquares[j] < leastSquares[likeliest]) likeliest = j;
      }
      const vector = rowOf(references, row);
      for (let step = 0, j = likeliest; step < count; step++, j = j + 1 < count ? j + 1 : 0) {
        if (leastSquares[j] >= nearest[i]) continue;
        nearest[i] = Math.min(nearest[i], squaredDistance(data, (start + j) * cols, vector, nearest[i]));
      }
    });
  }
  return nearest;
}

/** The 99th percentile of the distances from one transmitter's references to the nearest other. It takes two. */
export function leaveOneOutGate(references: Matrix, random: Random): number | undefined {
  if (references.rows < 2) return undefined;
  const squares = nearestOthers(references, sampleRows(references.rows, MOST_LEFT_OUT, random));
  return trainingThreshold(squares.map(Math.sqrt).sort());
}
