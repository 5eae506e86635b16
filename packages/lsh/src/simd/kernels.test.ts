import { expect, test } from '@jest/globals';
import { dotRows, matrixFromRows, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { times } from '../arrays.js';
import { Hyperplanes } from '../hashing/hyperplanes.js';
import { dot } from '../orthogonal.js';
import { squaredDistance } from '../search/distance.js';
import { LEAST_SQUARE_ERROR, Rows } from '../search/rows.js';
import { gaussian } from '../testing/data.js';
import { Products } from './products.js';
import { Projection } from './projection.js';

const size = fc.integer({ min: 1, max: 45 });

test('products and projections equal those of a plain loop, bit for bit', async () => {
  await fc.assert(
    fc.property(fc.nat(), size, size, (seed, count, depth) => {
      const random = new Random([seed]);
      const rows = times(count, () => Float64Array.from(gaussian(random, depth)));
      const vector = gaussian(random, depth);
      const products = new Products(count, depth, 1);
      rows.forEach((row, i) => products.setRow(i, row));
      expect(products.square().map((row) => [...row])).toEqual(rows.map((a) => rows.map((b) => dot(a, b))));

      const [expected, projected] = [new Float64Array(count), new Float32Array(count)];
      dotRows(Float64Array.from(matrixFromRows(rows).data), vector, expected);
      expect(products.timesRows([Float64Array.from(vector)])).toEqual([expected]);
      new Projection(matrixFromRows(rows)).apply(vector, projected);
      expect(projected).toEqual(Float32Array.from(expected));
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each([1e-42, 1e-22, 1e-15, 1, 1e19, 5e37])(
  'least squares are a hair under the true ones at a scale of %s',
  (scale) => {
    for (const dimensions of [64, 70, 600]) {
      const random = new Random([dimensions]);
      const [target, ...vectors] = times(81, () => gaussian(random, dimensions).map((value) => scale * value));
      const rows = new Rows(dimensions);
      rows.reserve(vectors.length);
      rows.data.set(matrixFromRows(vectors).data);
      rows.aimAt(target);
      expect(rows.isQuick).toBe(true);
      const all = new Float64Array(vectors.length);
      rows.leastSquares(vectors.length, all);
      const shares = vectors.flatMap((vector, row) => {
        const exact = squaredDistance(vector, 0, target, Infinity);
        return [all[row] / exact, rows.leastSquare(row, exact) / exact];
      });
      expect(Math.max(...shares)).toBeLessThanOrEqual(1);
      expect(Math.min(...shares)).toBeGreaterThan(1 - LEAST_SQUARE_ERROR);
    }
  },
);

test('hyperplanes stay the same when others have taken their place in the shared memory', () => {
  const [vector, centre] = [gaussian(new Random([1]), 4096), new Float32Array(4096)];
  const marginsOf = (planes) => (planes.project(vector, 0, centre), [...planes.margins]);
  const all = times(30, (seed) => new Hyperplanes(4096, 2, 5, new Random([seed])));
  expect(all.map(marginsOf)).toEqual(all.toReversed().map(marginsOf).toReversed());
});
