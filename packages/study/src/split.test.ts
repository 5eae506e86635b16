import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { splitSchema } from './split-settings.js';
import { drawSplit } from './split.js';
import { datasetIndex } from './testing/datasets.js';

const plain = datasetIndex(10, 20);
const crossed = datasetIndex(6, 20, { day: (_, i) => `d${i % 4}`, recording: (name, i) => `${name}-${i % 2}` });

const draw = (dataset, split, repeat = 0, seed = 1) => drawSplit(dataset, splitSchema.parse(split), seed, repeat);
const valuesIn = (column, { bursts }) =>
  [...new Set(Array.from(bursts, (burst) => column.values[column.codes[burst]]))].sort();
const burstsOf = (dataset, name, { bursts }) =>
  [...bursts].filter((burst) => dataset.transmitters.values[dataset.transmitters.codes[burst]] === name);

test('a draw never changes, because stored results rest on it', () => {
  const { authorized, train } = draw(plain, { authorized: 3, train: 0.1 });
  expect([authorized.join(), train.bursts.join()]).toMatchInlineSnapshot(`
   [
     "tx3,tx6,tx1",
     "1,6,83,133,136,181",
   ]
  `);
});

test('no burst, and no window of a burst, is in two parts; labels follow the authorized list', async () => {
  const splits = fc.record({
    authorized: fc.integer({ min: 2, max: 4 }),
    knownOutliers: fc.nat(2),
    validationUnknowns: fc.nat(2),
    train: fc.double({ min: 0.05, max: 0.95, noNaN: true }),
    validation: fc.constantFrom(0.1, 0.5),
    by: fc.constantFrom('random', 'order', 'day'),
  });
  const dataset = datasetIndex(9, 36, {
    burst: (name, i) => `${name}/${Math.floor(i / 3)}`,
    day: (_, i) => Math.floor(i / 9),
  });
  await fc.assert(
    fc.property(splits, fc.nat(), (settings, repeat) => {
      const split = draw(dataset, settings, repeat);
      const parts = [split.train, split.validation, split.outliers, split.test];
      const parents = parts.flatMap((part) => valuesIn(dataset.columns.burst, part));
      expect(new Set(parents).size).toBe(parents.length);

      const roles = [split.authorized, split.unknown, split.knownOutliers, split.validationUnknowns].flat();
      expect(roles.sort()).toEqual(dataset.transmitters.values);
      expect(valuesIn(dataset.transmitters, split.train)).toEqual([...split.authorized].sort());
      expect(valuesIn(dataset.transmitters, split.test)).toEqual([...split.authorized, ...split.unknown].sort());
      for (const { bursts, labels } of parts) {
        const names = Array.from(bursts, (burst) => dataset.transmitters.values[dataset.transmitters.codes[burst]]);
        expect([...labels]).toEqual(
          names.map((name) => (split.authorized.includes(name) ? split.authorized.indexOf(name) : settings.authorized)),
        );
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a larger authorized set extends a smaller one, with the same bursts and the same known outliers', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(1000), (seed, repeat) => {
      const [small, large] = [3, 6].map((authorized) => draw(plain, { authorized, knownOutliers: 2 }, repeat, seed));
      expect(large.authorized.slice(0, 3)).toEqual(small.authorized);
      expect(large.knownOutliers).toEqual(small.knownOutliers);
      expect(large.test.bursts).toEqual(small.test.bursts);
      const name = small.authorized[0];
      expect(burstsOf(plain, name, large.train)).toEqual(burstsOf(plain, name, small.train));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('every transmitter is authorized about equally often', () => {
  const drawn = Array.from({ length: 500 }, (_, repeat) => draw(plain, { authorized: 2 }, repeat).authorized).flat();
  for (const name of plain.transmitters.values)
    expect(Math.abs(drawn.filter((other) => other === name).length - 100)).toBeLessThan(35);
});

test('by order trains on the first bursts, validates on the next and tests on the last', () => {
  const split = draw(plain, { authorized: { names: ['tx0', 'tx1'] }, by: 'order', train: 0.5, validation: 0.2 });
  const numbers = (part) => burstsOf(plain, 'tx0', part).map((burst) => burst / 10);
  expect(numbers(split.train)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  expect(numbers(split.validation)).toEqual([8, 9]);
  expect(numbers(split.test)).toEqual([10, 11, 12, 13, 14, 15, 16, 17, 18, 19]);
});

describe('by a column', () => {
  test.each([
    [{ trainOn: ['d0', 'd1'], testOn: ['d3'] }, ['d0', 'd1'], ['d3']],
    [{ trainOn: ['d0'] }, ['d0'], ['d1', 'd2', 'd3']],
    [{ testOn: ['d0'] }, ['d1', 'd2', 'd3'], ['d0']],
  ])('%j', (lists, train, test) => {
    const split = draw(crossed, { authorized: 3, by: 'Day', ...lists });
    expect([split.train, split.test].map((part) => valuesIn(crossed.columns.day, part))).toEqual([train, test]);
  });

  test('a whole day is held out of several, and some bursts of a single one', () => {
    const daysOf = (lists) => {
      const split = draw(crossed, { authorized: 3, by: 'day', validation: 0.2, ...lists });
      return [split.train, split.validation].map((part) => valuesIn(crossed.columns.day, part));
    };
    const [trained, held] = daysOf({ testOn: ['d0'] });
    expect([held.length, [...trained, ...held].sort()]).toEqual([1, ['d1', 'd2', 'd3']]);
    expect(daysOf({ trainOn: ['d0'] })).toEqual([['d0'], ['d0']]);
  });

  test.each(['day', 'recording'])('drawn values of %s are on one side only, and every transmitter trains', (by) => {
    const drawn = new Set();
    for (let repeat = 0; repeat < 10; repeat++) {
      const split = draw(crossed, { authorized: 4, by, train: 0.5 }, repeat);
      const [train, test] = [split.train, split.test].map((part) => valuesIn(crossed.columns[by], part));
      expect(train.filter((value) => test.includes(value))).toEqual([]);
      expect(valuesIn(crossed.transmitters, split.train)).toHaveLength(4);
      drawn.add(train.join());
    }
    expect(drawn.size).toBeGreaterThan(2);
  });
});

test.each([
  [{ leaveOut: 'tx2', transmitters: ['tx3', 'tx1', 'tx2'] }, ['tx1', 'tx3'], ['tx2']],
  [{ authorized: 'all', transmitters: ['tx3', 'tx1'] }, ['tx1', 'tx3'], []],
  [{ authorized: { names: ['tx5', 'tx4'] }, unknown: { names: ['tx9'] } }, ['tx4', 'tx5'], ['tx9']],
])('%j names its transmitters', (settings, authorized, unknown) => {
  expect(draw(plain, settings)).toMatchObject({ authorized, unknown });
});

test.each([
  [{ authorized: 7 }, 'split.authorized is 7, but there are 6 transmitters. Use 5 or fewer'],
  [{ authorized: 6 }, 'or "all"'],
  [{ authorized: 4, knownOutliers: 2 }, 'of which 4 have no other part'],
  [{}, 'split.authorized is missing'],
  [{ leaveOut: 'tz1' }, 'split.leaveOut names "tz1"'],
  [{ authorized: { names: ['tx0', 'tx1'] }, unknown: { names: ['tx1'] } }, 'two parts'],
  [{ authorized: 2, by: 'dya' }, 'Did you mean "day"'],
  [{ authorized: 2, trainOn: ['d0'] }, 'Name that column in split.by'],
  [{ authorized: 2, by: 'day', trainOn: ['d0'], testOn: ['d0'] }, 'both have "d0"'],
  [{ authorized: 2, by: 'day', trainOn: ['d0', 'd1', 'd2', 'd3'] }, 'no authorized transmitter has a test burst'],
  [{ authorized: 'all', by: 'recording', trainOn: ['tx0-0'] }, '"tx1" has no training bursts'],
  [{ authorized: 2, validationUnknowns: 1 }, 'Set split.validation'],
])('%j is refused', (settings, message) => {
  expect(() => draw(crossed, settings)).toThrow(message);
});
