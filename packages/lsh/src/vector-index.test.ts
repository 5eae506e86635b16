import { describe, expect, test } from '@jest/globals';
import { createMatrix, InputError, matrixFromRows, rowOf } from '@radioprint/core';
import * as fc from 'fast-check';
import { ExactIndex, loadIndex, LshIndex } from './index.js';
import { distanceOf, fleet, rowsOf } from './testing/data.js';

const EXACT = {
  exact: (dimensions) => new ExactIndex(dimensions),
  'recall 1': (dimensions) => new LshIndex(dimensions, { recall: 1 }),
  'one bucket': (dimensions) => new LshIndex(dimensions, { tables: 1, bits: 0 }),
  'every bucket probed': (dimensions) => new LshIndex(dimensions, { tables: 1, bits: 6, probes: 64 }),
};
const ALL = {
  ...EXACT,
  defaults: (dimensions) => new LshIndex(dimensions),
  plain: (dimensions) => new LshIndex(dimensions, { tables: 4, bits: 25, seed: 7 }),
  'plain, sized by the data': (dimensions) => new LshIndex(dimensions, { probes: 3 }),
  'given centre': (dimensions) => new LshIndex(dimensions, { centre: new Float32Array(dimensions).fill(0.1) }),
};

const histories = fc.record({
  seed: fc.nat(),
  dimensions: fc.constantFrom(1, 3, 8, 33, 70),
  transmitters: fc.constantFrom(1, 3, 200),
  steps: fc.array(fc.record({ add: fc.nat(60), remove: fc.array(fc.nat(), { maxLength: 40, size: 'max' }) }), {
    minLength: 1,
    maxLength: 6,
  }),
});

/** Applies the steps to an index and to a plain map of what it should hold. */
function replay(create, { seed, dimensions, transmitters, steps }) {
  const data = fleet(seed, transmitters, dimensions);
  const index = create(dimensions);
  const held = new Map();
  for (const { add, remove } of steps) {
    const vectors = data.mixed(add);
    index.add(vectors).forEach((id, row) => held.set(id, rowOf(vectors, row)));
    for (const pick of remove) {
      const id = [...held.keys()][pick % held.size] ?? pick;
      expect(index.remove(id)).toBe(held.delete(id));
    }
  }
  return { index, held, data };
}

const forHistories = (check) => fc.assert(fc.property(histories, check), { seed: 1, numRuns: 15 });

test.each(Object.entries(EXACT))('%s agrees with sorting every distance, after any history', (_, create) => {
  return forHistories((history) => {
    const { index, held, data } = replay(create, history);
    for (const query of rowsOf(data.mixed(3))) {
      const expected = [...held]
        .filter(([id]) => id % 3 > 0)
        .map(([id, vector]) => ({ id, distance: distanceOf(vector, query) }))
        .sort((a, b) => a.distance - b.distance)
        .slice(0, 4)
        .map(({ id, distance }) => ({ id, distance: expect.closeTo(distance, 9) }));
      expect(index.search(query, { k: 4, filter: (id) => id % 3 > 0 }).neighbours).toEqual(expected);
    }
  });
});

describe.each(Object.entries(ALL))('%s', (_, create) => {
  test('holds and finds what was added, and never what was removed', () => {
    return forHistories((history) => {
      const { index, held, data } = replay(create, history);
      expect(index.size).toBe(held.size);
      for (const [id, vector] of held) expect(distanceOf(index.get(id), vector)).toBe(0);
      const isFound = [...held].filter(([id, vector]) => index.search(vector).neighbours[0]?.id === id);
      expect(isFound.length).toBeGreaterThanOrEqual(0.95 * held.size);
      const { neighbours, candidates } = index.search(rowOf(data.mixed(1), 0), { k: 1000 });
      expect(neighbours.filter(({ id }) => held.has(id))).toHaveLength(candidates);
      expect(new Set(neighbours.map(({ id }) => id)).size).toBe(neighbours.length);
    });
  });

  test('answers alike after saving and loading, and goes on from the same id', () => {
    return forHistories((history) => {
      const { index, data } = replay(create, history);
      const copy = loadIndex(index.save());
      for (const query of rowsOf(data.mixed(10)))
        expect(copy.search(query, { k: 2 })).toEqual(index.search(query, { k: 2 }));
      const more = data.mixed(2);
      expect(copy.add(more)).toEqual(index.add(more));
    });
  });

  test('copes with nothing, and with many copies of one vector', () => {
    const index = create(3);
    const vector = Float32Array.of(1, 2, 3);
    expect(index.search(vector)).toEqual({ neighbours: [], candidates: 0 });
    index.add(matrixFromRows(new Array(100).fill(vector)));
    index.remove(0);
    expect(index.search(vector).neighbours).toEqual([{ id: 1, distance: 0 }]);
    expect(index.get(0)).toBeUndefined();
  });

  test.each([
    [[1, NaN, 1], /NaN/],
    [[1, -Infinity, 1], /infinity/],
    [[0, 0, 0], /all zeros/],
    [[1, 2], /2 (values|dimensions), and must have 3/],
  ])('refuses %j and loses nothing', (values, message) => {
    const index = create(3);
    index.add(fleet(1, 2, 3).mixed(40));
    const before = index.save();
    expect(() => index.add(matrixFromRows([values.map(() => 1), values]))).toThrow(message);
    expect(() => index.search(Float32Array.from(values))).toThrow(message);
    expect(index.save()).toEqual(before);
  });
});

test.each([
  [() => new LshIndex(0), /dimensions is 0/],
  [() => new LshIndex(4, { bits: 31 }), /bits is 31.*0 to 30/],
  [() => new LshIndex(4, { tables: 1.5 }), /tables is 1.5/],
  [() => new LshIndex(4, { recall: 95 }), /recall is 95/],
  [() => new LshIndex(4, { table: 3 }), /no option "table"/],
  [() => new LshIndex(4, { centre: new Float32Array(3) }), /3 values/],
  [() => new LshIndex(2).add([[1, 2]]), /must be a matrix/],
  [() => new LshIndex(2).add({ ...createMatrix(2, 2), rows: 3 }), /has 4 values, and must have 6/],
  [() => new LshIndex(2).search([1, 2]), /must be a Float32Array/],
  [() => new LshIndex(1).search(Float32Array.of(1), { k: 0 }), /k is 0/],
  [() => new LshIndex(1).search(Float32Array.of(1), { radius: NaN }), /radius is NaN/],
])('misuse %# is named', (misuse, message) => {
  expect(misuse).toThrow(InputError);
  expect(misuse).toThrow(message);
});
