import { readFileSync } from 'node:fs';
import { createMatrix, Random, rowOf } from '@radioprint/core';

export const readFixture = (name: string) =>
  JSON.parse(readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8'));

export const largestGap = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  a.length === b.length ? Math.max(0, ...Array.from(a, (value, i) => Math.abs(value - b[i]))) : NaN;

/**
 * `sizes[k]` noisy vectors along axis k, as a network would embed them. The first `classes` features double as the
 * logits, so any further cluster is a stranger that no head responds to.
 */
export function clusters(seed: number, sizes: number[], classes = sizes.length, spread = 0.3) {
  const random = new Random([seed]);
  const axes = sizes.flatMap((size, k) => new Array(size).fill(k));
  const features = createMatrix(axes.length, 12);
  const logits = createMatrix(axes.length, classes);
  axes.forEach((axis, row) => {
    const vector = rowOf(features, row);
    vector.set(vector.map((_, i) => (i === axis ? 10 : 0) + spread * random.normal()));
    rowOf(logits, row).set(vector.subarray(0, classes));
  });
  const ovaLogits = { ...logits, data: logits.data.map((value) => value - 5) };
  return { features, logits, ovaLogits, labels: Int32Array.from(axes, (axis) => Math.min(axis, classes)) };
}
