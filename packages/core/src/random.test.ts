import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { compareNames, nearestName, Random } from './index.js';

describe('Random', () => {
  test('a stream never changes, because stored splits were drawn from it', () => {
    const random = new Random([1, 0, 'authorized']);
    expect([random.uint32(), random.integer(1000), random.normal()]).toMatchInlineSnapshot(`
     [
       3487312500,
       950,
       0.317722655225347,
     ]
    `);
  });

  test('a derived stream ignores what its parent has drawn', () => {
    const used = new Random([7]);
    used.normal();
    expect(used.derive('a').uint32()).toBe(new Random([7, 'a']).uint32());
  });

  test('first draws of neighbouring seeds are uniform', () => {
    const counts = new Array(10).fill(0);
    for (let seed = 0; seed < 10_000; seed++) counts[new Random([seed]).integer(10)]++;
    const chiSquare = counts.reduce((sum, count) => sum + (count - 1000) ** 2 / 1000, 0);
    expect(chiSquare).toBeLessThan(27.9); // p = 0.001 at 9 degrees of freedom
  });

  test('normal draws follow the normal distribution, tails included', () => {
    const random = new Random(['normal']);
    const draws = new Float64Array(1_000_000).map(() => random.normal());
    const shareBelow = [
      [-3.6, 0.000159109],
      [-2, 0.022750132],
      [-0.5, 0.308537539],
      [0, 0.5],
      [1, 0.841344746],
      [3.6, 0.999840891],
    ];
    for (const [x, share] of shareBelow) {
      const seen = draws.filter((draw) => draw < x).length / draws.length;
      expect(Math.abs(seen - share)).toBeLessThan(4 * Math.sqrt((share * (1 - share)) / draws.length));
    }
  });

  test('a permutation holds each index once', async () => {
    await fc.assert(
      fc.property(fc.nat(), fc.nat(200), (seed, length) => {
        expect([...new Random([seed]).permutation(length).sort()]).toEqual([...Array(length).keys()]);
      }),
      { seed: 1 },
    );
  });
});

test('names sort with their numbers in order', () => {
  expect(['tx10', 'tx2', 'CSR', 'tx02', '10', '9'].sort(compareNames)).toEqual([
    '9',
    '10',
    'CSR',
    'tx02',
    'tx2',
    'tx10',
  ]);
});

test('the nearest name ignores letter case', () => {
  expect(nearestName('LEARNING_RATE', ['epochs', 'learningRate'])).toBe('learningRate');
});
