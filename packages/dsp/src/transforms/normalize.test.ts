import { expect, test } from '@jest/globals';
import { InputError, matrixFromRows } from '@radioprint/core';
import * as fc from 'fast-check';
import { normalizeBursts } from '../index.js';
import { largestError } from '../testing/signals.js';

function normalized(rows, method) {
  const bursts = matrixFromRows(rows);
  normalizeBursts(bursts, method);
  return bursts.data;
}

test('gives the same result at every scale that float32 holds, row by row', async () => {
  const property = fc.property(fc.integer({ min: -149, max: 125 }), (exponent) => {
    const rows = [[3, -4, 0, 0].map((value) => value * 2 ** exponent), [0, 7, 7, 0]];
    const unitPower = [0.6 * Math.SQRT2, -0.8 * Math.SQRT2, 0, 0, 0, 1, 1, 0];
    expect(largestError(normalized(rows, 'unit-power'), unitPower)).toBeLessThan(1e-7);
    expect(largestError(normalized(rows, 'peak'), [0.6, -0.8, 0, 0, 0, 1, 1, 0])).toBeLessThan(1e-7);
  });
  await fc.assert(property, { seed: 1, examples: [[-149], [125]] });
});

test.each(['none', 'unit-power', 'peak'])('%s keeps zeros zero, and does not hide a NaN or an infinity', (method) => {
  expect([...normalized([[0, 0]], method)]).toEqual([0, 0]);
  for (const bad of [NaN, Infinity]) expect(normalized([[bad, 1, 2, 3]], method).every(Number.isFinite)).toBe(false);
});

test('none changes nothing, and the others refuse rows that are not I/Q', () => {
  expect([...normalized([[1, 2, 3]], 'none')]).toEqual([1, 2, 3]);
  expect(() => normalized([[1, 2, 3]], 'peak')).toThrow(InputError);
  expect(() => normalized([[1, 2]], 'rms')).toThrow('Use none, unit-power, peak');
});
