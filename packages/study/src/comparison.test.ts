import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { holm, pairedTest, pairsNeeded } from './index.js';

const { cases } = JSON.parse(readFileSync(new URL('fixtures/comparison.json', import.meta.url), 'utf8'));

test.each(cases)('$differences.length pairs match SciPy to six digits', ({ differences, ...scipy }) => {
  const { tP, wilcoxonP, ci95 } = pairedTest(differences);
  const expected = [scipy.tP, scipy.wilcoxonP, ...scipy.ci95];
  [tP, wilcoxonP, ...ci95].forEach((value, i) => expect(value / expected[i]).toBeCloseTo(1, 6));
});

test('identical results, one pair and no pairs have no t-test', () => {
  expect(pairedTest([0, 0, 0])).toMatchObject({ mean: 0, tP: null, wilcoxonP: null });
  expect(pairedTest([0.1])).toMatchObject({ mean: 0.1, tP: null, wilcoxonP: 1 });
  expect(pairedTest([])).toMatchObject({ mean: null, tP: null, wilcoxonP: null });
});

test("Holm's correction multiplies by the tests that remain, and keeps the order", () => {
  expect(holm([0.04, null, 0.01, 0.03, 0.6])).toEqual([0.09, null, 0.04, 0.09, 0.6]);
});

test('pairsNeeded is the first count at which differences of one sign are significant', async () => {
  const correctedP = (pairs, tests) => tests * pairedTest(Array.from({ length: pairs }, (_, i) => i + 1)).wilcoxonP;
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 500 }), (tests) => {
      expect(correctedP(pairsNeeded(tests, 0.05), tests)).toBeLessThan(0.05);
      expect(correctedP(pairsNeeded(tests, 0.05) - 1, tests)).toBeGreaterThanOrEqual(0.05);
    }),
    { seed: 1 },
  );
});
