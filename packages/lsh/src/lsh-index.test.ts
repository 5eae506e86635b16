import { expect, test } from '@jest/globals';
import { matrixFromRows, Random } from '@radioprint/core';
import { ExactIndex, LshIndex } from './index.js';
import { fleet, gaussian, rowsOf, shareOf } from './testing/data.js';

/** Recall against exact search, and the mean number of candidates. */
function measure(vectors, queries, options = {}, k = 1) {
  const [exact, index] = [new ExactIndex(vectors.cols), new LshIndex(vectors.cols, options)];
  exact.add(vectors);
  index.add(vectors);
  let [found, candidates] = [0, 0];
  for (const query of rowsOf(queries)) {
    const result = index.search(query, { k });
    const truth = exact.search(query, { k }).neighbours.map(({ id }) => id);
    found += result.neighbours.filter(({ id }) => truth.includes(id)).length;
    candidates += result.candidates;
  }
  return { recall: found / k / queries.rows, candidates: candidates / queries.rows, index };
}

test.each([
  [64, 30, 4, 8],
  [100, 45, 10, 10],
  [5, 60, 1, 3],
])(
  'in %i dimensions, vectors %i° apart share one of %i buckets of %i bits as theory says',
  (dimensions, degrees, tables, bits) => {
    const angle = (degrees * Math.PI) / 180;
    // Sparse vectors are the hard case for structured rotations.
    const [stored, query] = [new Float32Array(dimensions), new Float32Array(dimensions)];
    stored[0] = 1;
    query.set([Math.cos(angle), Math.sin(angle)]);
    const seeds = Array.from({ length: 1500 }, (_, seed) => seed);
    const collides = shareOf(seeds, (seed) => {
      const index = new LshIndex(dimensions, { tables, bits, centre: 'origin', seed });
      index.add(matrixFromRows([stored]));
      return index.search(query).candidates === 1;
    });
    // Three standard errors.
    expect(Math.abs(collides - (1 - (1 - (1 - angle / Math.PI) ** bits) ** tables))).toBeLessThan(0.04);
  },
);

test.each([
  ['a few large clusters', 8, 64, {}],
  ['many small clusters', 800, 64, {}],
  ['loose clusters', 40, 64, { noise: 0.8 }],
  ['clusters far from the origin', 40, 130, { offset: 5 }],
])('the defaults find the nearest among %s, from a fraction of the data', (_, transmitters, dimensions, shape) => {
  const data = fleet(1, transmitters, dimensions, shape);
  const [vectors, queries] = [data.mixed(3000), data.mixed(200)];
  for (const k of [1, 3]) {
    const { recall, candidates } = measure(vectors, queries, {}, k);
    expect(recall).toBeGreaterThanOrEqual(0.95);
    if (k === 1) expect(candidates).toBeLessThan(vectors.rows / 2);
  }
});

test.each([4, 48])('the defaults find the nearest in %i dimensions with no clusters', (dimensions) => {
  const random = new Random([dimensions]);
  const draw = (rows) => matrixFromRows(Array.from({ length: rows }, () => gaussian(random, dimensions)));
  expect(measure(draw(2000), draw(200)).recall).toBeGreaterThanOrEqual(0.95);
});

test.each([2, 3, 6])(
  'the defaults find the nearest in dense clusters that vary in only %i directions',
  (directions) => {
    const random = new Random([directions]);
    const data = fleet(1, 3, 64, { noise: 0.003 });
    const draw = (count) => {
      const vectors = data.mixed(count);
      for (const row of rowsOf(vectors)) for (let i = 0; i < directions; i++) row[i] += random.normal();
      return vectors;
    };
    expect(measure(draw(3000), draw(200)).recall).toBeGreaterThanOrEqual(0.95);
  },
);

test('probing trades candidates for recall', () => {
  const data = fleet(2, 30, 32);
  const [vectors, queries] = [data.mixed(2000), data.mixed(200)];
  const [one, many] = [1, 20].map((probes) => measure(vectors, queries, { tables: 2, bits: 12, probes }));
  expect(one.recall).toBeLessThan(0.6);
  expect(many.recall).toBeGreaterThan(0.9);
  expect(many.candidates).toBeGreaterThan(one.candidates);
});

test('centring spreads features that lie off the origin', () => {
  const data = fleet(3, 30, 32, { offset: 8 });
  const [vectors, queries] = [data.mixed(2000), data.mixed(50)];
  const [centred, uncentred] = ['mean', 'origin'].map((centre) => measure(vectors, queries, { bits: 10, centre }));
  expect(centred.candidates).toBeLessThan(200);
  expect(uncentred.candidates).toBeGreaterThan(1500);
});

test('the layout follows the size as vectors come one at a time, and each can be found at once', () => {
  const index = new LshIndex(16, { probes: 1 });
  const bits = new Set();
  for (const vector of rowsOf(fleet(4, 500, 16).mixed(1500))) {
    const [id] = index.add(matrixFromRows([vector]));
    if (id % 5 === 4) index.remove(id - 2);
    expect(index.search(vector).neighbours[0].id).toBe(id);
    bits.add(index.bits);
  }
  expect([...bits]).toEqual([0, 6, 8, 10]);
});

test('the tables hold about one entry for each cluster', () => {
  const data = fleet(5, 50, 64);
  const { index } = measure(data.mixed(4000), data.mixed(1));
  expect(index.groups).toBeGreaterThanOrEqual(50);
  expect(index.groups).toBeLessThan(75);
});

test('a radius spares the search for a stranger, and keeps neighbours inside it', () => {
  const data = fleet(6, 300, 64);
  const { index } = measure(data.mixed(3000), data.mixed(1));
  const strangers = rowsOf(fleet(7, 20, 64).mixed(20));
  expect(Math.min(...strangers.map((query) => index.search(query).candidates))).toBeGreaterThan(1000);
  expect(Math.max(...strangers.map((query) => index.search(query, { radius: 4.5 }).candidates))).toBeLessThan(300);
  const isFound = (query) => index.search(query, { radius: 4.5 }).neighbours[0]?.distance < 4.5;
  expect(shareOf(rowsOf(data.mixed(100)), isFound)).toBeGreaterThan(0.95);
});
