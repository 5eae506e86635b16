import { expect, test } from '@jest/globals';
import { matrixFromRows, Random } from '@radioprint/core';
import { times } from '../arrays.js';
import { ExactIndex, loadIndex, LshIndex } from '../index.js';
import { fleet, gaussian, rowsOf } from '../testing/data.js';

/** Like trained features: a crowded core in a wide halo, which spreads in few directions. */
function crowded(dimensions, scale = 1) {
  const random = new Random([dimensions]);
  const centres = times(3, () => gaussian(random, dimensions));
  const draw = () => {
    const spread = random.uniform() < 0.6 ? 0.002 : 0.4;
    return centres[random.integer(3)].map((value, i) => scale * (value + (spread * random.normal()) / (1 + i)));
  };
  return (count) => matrixFromRows(times(count, draw));
}

test.each([
  [5, 1],
  [70, 1],
  [70, 1e-40],
  [70, 1e-20],
  [70, 5e37],
])(
  'flat groups of %i dimensions at a scale of %s give the exact neighbours, through changes and saving',
  (dimensions, scale) => {
    const draw = crowded(dimensions, scale);
    const exact = new ExactIndex(dimensions);
    let index = new LshIndex(dimensions);
    for (let round = 0; round < 3; round++) {
      const vectors = draw(500);
      exact.add(vectors);
      for (const id of index.add(vectors)) if (id % 3 === 0) expect(index.remove(id)).toBe(exact.remove(id));
      if (round === 1) index = loadIndex(index.save());
      for (const query of rowsOf(draw(20))) {
        for (const options of [{}, { k: 5, filter: (id) => id % 2 > 0 }]) {
          expect(index.search(query, options).neighbours).toEqual(exact.search(query, options).neighbours);
        }
      }
    }
  },
);

test('few members of a flat group get an exact distance', () => {
  const draw = crowded(70);
  const index = new LshIndex(70);
  index.add(draw(1500));
  let measured = 0;
  for (const query of rowsOf(draw(50))) index.search(query, { filter: () => ++measured > 0 });
  expect(measured / 50).toBeLessThan(40);
});

test('a huge vector that has come and gone does not spoil the groups that follow', () => {
  const data = fleet(1, 20, 64);
  const index = new LshIndex(64, { recall: 0.95 });
  const first = fleet(2, 2, 64, { offset: 30 }).mixed(200);
  const ids = index.add(first);
  index.remove(index.add(matrixFromRows([new Float32Array(64).fill(1e30)]))[0]);
  for (const id of ids) index.remove(id);
  index.add(data.mixed(400));
  expect(index.groups).toBeGreaterThanOrEqual(20);
  expect(index.groups).toBeLessThan(40);
});
