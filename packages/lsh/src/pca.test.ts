import { expect, test } from '@jest/globals';
import { matrixFromRows, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { Pca } from './index.js';
import { distanceOf, fleet, gaussian, rowsOf } from './testing/data.js';

test('keeps the directions of most variance, wherever the mean lies', () => {
  const random = new Random([1]);
  const spreads = [1, 9, 1, 1, 4, 1];
  const rows = Array.from({ length: 3000 }, () => gaussian(random, 6).map((value, i) => 50 + spreads[i] * value));
  const pca = Pca.fit(matrixFromRows(rows), 2);
  const kept = spreads.map((_, axis) => Math.hypot(...pca.reduce(Float32Array.from(spreads, (_, i) => +(i === axis)))));
  expect(kept).toEqual([0, 1, 0, 0, 1, 0].map((length) => expect.closeTo(length, 1)));
});

test('never lengthens a distance, and keeps it when the data fits in the axes', async () => {
  await fc.assert(
    fc.property(
      fc.nat(),
      fc.integer({ min: 1, max: 20 }),
      fc.integer({ min: 1, max: 12 }),
      (seed, rows, dimensions) => {
        const vectors = fleet(seed, 3, 12).mixed(rows);
        const pca = Pca.fit(vectors, dimensions);
        const [first, ...others] = rowsOf(vectors);
        for (const other of others) {
          const ratio = distanceOf(pca.reduce(first), pca.reduce(other)) / distanceOf(first, other);
          expect(ratio).toBeLessThan(1.0001);
          if (dimensions >= Math.min(12, rows - 1)) expect(ratio).toBeGreaterThan(0.9999);
        }
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test('refuses more dimensions than there are, and no data', () => {
  expect(() => Pca.fit(fleet(1, 3, 12).mixed(5), 13)).toThrow(/13.*1 to 12/);
  expect(() => Pca.fit(matrixFromRows([]), 1)).toThrow(/number of vectors/);
});
