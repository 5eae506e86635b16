import { describe, expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { fitWeibull, weibullProbability, weibullScale, weibullScore } from './index.js';
import { largestGap, readFixture } from './testing/data.js';

describe.each(readFixture('libmr').cases)('libMR: $name', ({ distances, tail_size, probes, fits }) => {
  test.each(fits)('translation $translate', (expected) => {
    // libMR silently turns a tail of 0 into 9. We refuse it, and match its fit when asked for 9.
    if (tail_size === 0) expect(() => fitWeibull(distances, tail_size)).toThrow(InputError);
    const fit = fitWeibull(distances, expected.effective_tail_size, expected.translate);
    expect(fit !== null).toBe(expected.valid);
    if (!fit) return;
    expect(fit.smallest).toBe(expected.small_score);
    expect(Math.abs(weibullScale(fit) / expected.scale - 1)).toBeLessThan(1e-5);
    expect(Math.abs(fit.shape / expected.shape - 1)).toBeLessThan(1e-4);
    const scores = [...probes, expected.distance_at_half].map((distance) => weibullProbability(fit, distance));
    expect(largestGap(scores, [...expected.w_score, 0.5])).toBeLessThan(1e-4);
  });
});

test('the fit solves both likelihood equations', async () => {
  const distances = fc.uniqueArray(fc.integer({ min: 0, max: 1e6 }), { minLength: 2, maxLength: 60 });
  await fc.assert(
    fc.property(distances, fc.constantFrom(1e-12, 1e-6, 1), fc.constantFrom(1, 1e4), (values, unit, translation) => {
      const tail = values.map((value) => value * unit);
      const fit = fitWeibull(tail, tail.length, translation);
      const mean = (term) => tail.reduce((sum, d) => sum + term(weibullScore(fit, d)), 0) / tail.length;
      expect(mean(Math.exp)).toBeCloseTo(1, 7);
      expect(mean((h) => h * Math.expm1(h))).toBeCloseTo(1, 7);
    }),
    { seed: 1 },
  );
});

test('the score keeps rising where the probability is stuck at 0 or 1', () => {
  const fit = fitWeibull([20, 20.1, 20.3, 20.4], 4);
  const distances = [0, 10, 19, 19.0005, 19.002, 20, 30, 1e3, 1e30];
  const scores = distances.map((distance) => weibullScore(fit, distance));
  expect(scores.every((score, i) => Number.isFinite(score) && (i === 0 || score > scores[i - 1]))).toBe(true);
  expect([0, 10, 30, 1e3].map((distance) => weibullProbability(fit, distance))).toEqual([0, 0, 1, 1]);
});

test.each([
  [[1, 2], 3, 1, /from 1 to 2/],
  [[1, NaN, 2], 2, 1, /NaN/],
  [[1, 2], 2, 0, /translation/],
])('refuses %j with tail %d and translation %d', (distances, tail, translation, message) => {
  expect(() => fitWeibull(distances, tail, translation)).toThrow(message);
});
