import { rowOf, trainingThreshold, type Matrix, type Random } from '@radioprint/core';
import { sampleRows } from '../arrays.js';
import { ExactIndex } from '../search/exact-index.js';

/** Enough to place a 99th percentile, and it keeps the cost of enrolment linear. */
const MOST_LEFT_OUT = 300;

/** The 99th percentile of the distances from one transmitter's references to the nearest other. It takes two. */
export function leaveOneOutGate(references: Matrix, random: Random): number | undefined {
  if (references.rows < 2) return undefined;
  const index = new ExactIndex(references.cols);
  index.add(references);
  const distances = Float64Array.from(sampleRows(references.rows, MOST_LEFT_OUT, random), (row) => {
    return index.search(rowOf(references, row), { filter: (id) => id !== row }).neighbours[0].distance;
  });
  return trainingThreshold(distances.sort());
}
