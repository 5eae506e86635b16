import { expect, test } from '@jest/globals';
import { InputError, matrixFromRows, Random, rowOf } from '@radioprint/core';
import { augmentBursts, meanPower } from '../index.js';
import { decibels, difference, magnitudeAt, mean, phaseAt, tone, wrap } from '../testing/signals.js';

/** Many augmented copies of one burst. */
function copies(burst, ...augmentations) {
  const batch = matrixFromRows(new Array(2000).fill(burst));
  augmentBursts(batch, augmentations, new Random([1]));
  return Array.from({ length: batch.rows }, (_, row) => rowOf(batch, row));
}

test('phase turns each whole burst by its own uniform angle', () => {
  const rows = copies(tone(8, 0, 3), { kind: 'phase' });
  expect(rows.every((iq) => Math.abs(magnitudeAt(iq, 7) - 3) < 1e-6 && phaseAt(iq, 0) === phaseAt(iq, 7))).toBe(true);
  expect(mean(rows.map((iq) => phaseAt(iq, 0) ** 2)) / (Math.PI ** 2 / 3)).toBeCloseTo(1, 1);
  const limited = copies(tone(1), { kind: 'phase', maxDegrees: 10 }).map((iq) => Math.abs(phaseAt(iq, 0)));
  expect(Math.max(...limited)).toBeCloseTo(Math.PI / 18, 3);
});

test("noise follows the burst's own power", () => {
  const burst = tone(256, 0.1, 1000);
  const snrs = (settings) => copies(burst, settings).map((iq) => decibels(1e6 / meanPower(difference(iq, burst))));
  expect(mean(snrs({ kind: 'noise' }))).toBeCloseTo(20, 1);
  const spread = snrs({ kind: 'noise', snrDb: 10, spreadDb: 6 });
  expect(Math.sqrt(mean(spread.map((snr) => (snr - 10) ** 2))) / (6 / Math.sqrt(3))).toBeCloseTo(1, 1);
});

test('shift moves whole samples both ways, with zeros behind them, even past the end', () => {
  const seen = new Set(copies([1, 2, 3, 4], { kind: 'shift', maxSamples: 3 }).map(String));
  expect([...seen].sort()).toEqual(['0,0,0,0', '0,0,1,2', '1,2,3,4', '3,4,0,0']);
});

test('a fractional shift spans its range', () => {
  const burst = tone(40, 0.05);
  const rows = copies(burst, { kind: 'shift', maxSamples: 0.5, fractional: true });
  const delays = rows.map((iq) => wrap(phaseAt(burst, 20) - phaseAt(iq, 20)) / (2 * Math.PI * 0.05));
  expect([Math.min(...delays), Math.max(...delays)]).toEqual([expect.closeTo(-0.5, 1), expect.closeTo(0.5, 1)]);
});

test('multipath adds echoes of the asked power', () => {
  const rows = copies([1, 0, 0, 0, 0, 0, 0, 0], { kind: 'multipath' });
  const echoes = rows.map((iq) => (magnitudeAt(iq, 1) ** 2 + magnitudeAt(iq, 2) ** 2) / magnitudeAt(iq, 0) ** 2);
  expect(Math.abs(decibels(mean(echoes)) + 15)).toBeLessThan(0.2);
  expect(rows.every((iq) => magnitudeAt(iq, 3) === 0)).toBe(true);
});

test('the probability is the share of bursts that change', () => {
  expect(mean(copies([1, 0], { kind: 'phase', probability: 0.3 }).map((iq) => Number(iq[1] !== 0)))).toBeCloseTo(
    0.3,
    1,
  );
});

test('a seed repeats its batch, and silence stays silent', () => {
  const all = ['phase', 'noise', 'shift', 'multipath'].map((kind) => ({ kind }));
  expect(String(copies(tone(8, 0.1), ...all))).toBe(String(copies(tone(8, 0.1), ...all)));
  expect(copies(new Float32Array(16), ...all).every((iq) => meanPower(iq) === 0)).toBe(true);
});

test.each([{ kind: 'flip' }, { kind: 'noise', snr: 3 }, { kind: 'shift', maxSamples: 0.5 }])(
  'refuses %j',
  (settings) => {
    expect(() => copies([1, 0], settings)).toThrow(InputError);
  },
);
