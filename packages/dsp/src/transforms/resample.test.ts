import { expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { meanPower, resample, retime, rotatePhase } from '../index.js';
import { decibels, largestError, references, tone } from '../testing/signals.js';

const middle = (iq) => iq.subarray(2 * 200, 2 * 300);

test.each(references.resample)("matches SciPy's resample_poly by $up/$down", ({ up, down, iq }) => {
  expect(largestError(resample(Float32Array.from(references.noise), down * 1e5, up * 1e5), iq)).toBeLessThan(2e-5);
});

test('keeps a tone in frequency, phase and amplitude at any ratio', async () => {
  const ratios = fc.double({ min: 0.25, max: 6, noNaN: true });
  const property = fc.property(ratios, (ratio) => {
    const resampled = resample(tone(2000, 0.05), 1, ratio);
    expect(resampled).toHaveLength(2 * Math.ceil(2000 * ratio));
    expect(largestError(middle(resampled), middle(tone(300, 0.05 / ratio)))).toBeLessThan(3e-3);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('removes what would alias', () => {
  expect(decibels(meanPower(middle(resample(tone(2000, 0.2), 4, 1))))).toBeLessThan(-55);
});

test('handles no samples, and refuses rates that make no sense', () => {
  expect(resample(new Float32Array(), 1, 2)).toHaveLength(0);
  for (const [from, to] of [
    [0, 1],
    [-1, -2],
    [NaN, 1],
    [1, Infinity],
    [2, 2e6],
  ]) {
    expect(() => resample(tone(4), from, to)).toThrow(InputError);
  }
});

test('a delay turns a tone by its phase, and a clock error scales its frequency', () => {
  const expected = tone(1000, 0.1 * 1.002);
  rotatePhase(expected, -2 * Math.PI * 0.1 * 1.002 * 2.3);
  expect(largestError(middle(retime(tone(1000, 0.1), { delay: 2.3, clockPpm: 2000 })), middle(expected))).toBeLessThan(
    2e-3,
  );
});

test('a whole delay moves the samples, at any length and past either end', async () => {
  const delays = fc.integer({ min: -60, max: 60 });
  const property = fc.property(fc.integer({ min: 0, max: 40 }), delays, (samples, delay) => {
    const iq = tone(samples, 0.3);
    expect(
      largestError(
        retime(iq, { delay }),
        iq.map((_, i) => iq[i - 2 * delay] ?? 0),
      ),
    ).toBeLessThan(1e-3);
  });
  await fc.assert(property, { seed: 1 });
  expect(() => retime(tone(4), { delay: NaN })).toThrow(InputError);
});
