import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { createMatrix, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { cosineAffinities } from './affinities.js';
import { klGradient } from './gradient.js';
import { THETA, tsne } from './tsne.js';

const references = JSON.parse(readFileSync(new URL('../testing/references.json', import.meta.url), 'utf8'));
const matrixOf = (values, cols) => ({ data: Float32Array.from(values), rows: values.length / cols, cols });
const squaredGap = ({ data }, i, j) => (data[2 * i] - data[2 * j]) ** 2 + (data[2 * i + 1] - data[2 * j + 1]) ** 2;

function divergence(vectors, map) {
  const n = vectors.rows;
  const { perPoint, neighbours, weights } = cosineAffinities(vectors, 30);
  const joint = new Float64Array(n * n);
  neighbours.forEach((j, edge) => {
    const i = Math.floor(edge / perPoint);
    joint[i * n + j] += weights[edge] / (2 * n);
    joint[j * n + i] += weights[edge] / (2 * n);
  });
  const kernels = joint.map((_, at) => (at % (n + 1) ? 1 / (1 + squaredGap(map, Math.floor(at / n), at % n)) : 0));
  const total = kernels.reduce((sum, kernel) => sum + kernel);
  return joint.reduce((sum, p, at) => (p > 0 ? sum + p * Math.log((p * total) / kernels[at]) : sum), 0);
}

describe('t-SNE', () => {
  const vectors = matrixOf(references.map.vectors, 6);
  const map = tsne(vectors, new Random([1]));

  test("the exact gradient is scikit-learn's", () => {
    const { vectors, points, expected } = references.gradient;
    const gradient = klGradient(Float64Array.from(points), cosineAffinities(matrixOf(vectors, 4), 7), 1, 0);
    gradient.forEach((value, i) => expect(value).toBeCloseTo(expected[i], 5));
  });

  test("the Barnes-Hut gradient is as near the exact one as scikit-learn's is", () => {
    const points = Float64Array.from(references.barnesHut.points);
    const [exact, approximate] = [0, THETA].map((theta) => klGradient(points, cosineAffinities(vectors, 30), 1, theta));
    expect(Math.hypot(...exact.map((value, i) => value - approximate[i])) / Math.hypot(...exact)).toBeLessThan(
      references.barnesHut.error,
    );
  });

  test("a map's divergence is within 10% of scikit-learn's", () => {
    expect(divergence(vectors, map)).toBeLessThan(1.1 * Math.max(...references.map.divergences));
  });

  test('one stream gives one map, whatever the lengths of the vectors', () => {
    const stretched = { ...vectors, data: vectors.data.map((value, at) => value * 2 ** (Math.floor(at / 6) % 5)) };
    expect(tsne(stretched, new Random([1]))).toEqual(map);
    expect(tsne(vectors, new Random([2]))).not.toEqual(map);
  });

  test('few, equal, zero or non-finite vectors still give finite points', async () => {
    const vector = fc.array(fc.constantFrom(0, 1, -1, 1e30, NaN), { minLength: 2, maxLength: 2 });
    await fc.assert(
      fc.property(fc.array(vector, { maxLength: 8 }), (rows) => {
        const { data } = tsne(matrixOf(rows.flat(), 2), new Random([1]));
        expect(data.filter(Number.isFinite)).toHaveLength(2 * rows.length);
      }),
      { seed: 1, numRuns: 10 },
    );
  });

  test('too many points are refused', () => {
    expect(() => tsne(createMatrix(10_001, 2), new Random([1]))).toThrow('up to 10000 points');
  });
});
