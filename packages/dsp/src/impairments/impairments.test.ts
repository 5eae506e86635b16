import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import {
  addCarrierLeakage,
  addPhaseNoise,
  applyAmplifier,
  applyIqImbalance,
  applyTurnOn,
  meanPower,
  shiftFrequency,
} from '../index.js';
import { decibels, linePower, magnitudeAt, mean, phaseAt, tone, wrap } from '../testing/signals.js';

test.each([
  [1.0408, 0],
  [1, 0.05],
  [0.9, -0.1],
])('I/Q gain %d and skew %d give the textbook image rejection', (gain, phaseRad) => {
  const iq = tone(1000, 0.05);
  applyIqImbalance(iq, { gain, phaseRad });
  const cross = 2 * gain * Math.cos(phaseRad);
  const expected = (gain ** 2 + 1 + cross) / (gain ** 2 + 1 - cross);
  expect(decibels(linePower(iq, 0.05) / linePower(iq, -0.05))).toBeCloseTo(decibels(expected), 3);
});

test('carrier leakage is a line of power |ξ|² at 0 Hz', () => {
  const iq = tone(1000, 0.05);
  addCarrierLeakage(iq, { re: 0.01, im: 0.02 });
  expect(linePower(iq, 0)).toBeCloseTo(5e-4, 8);
  expect(linePower(iq, 0.05)).toBeCloseTo(1, 6);
});

test('a frequency shift is still exact after a million samples', () => {
  const iq = tone(1_000_001);
  shiftFrequency(iq, -0.1234567, 1);
  expect(wrap(phaseAt(iq, 1e6) - (1 - 2 * Math.PI * 123456.7))).toBeCloseTo(0, 6);
  expect(magnitudeAt(iq, 1e6)).toBeCloseTo(1, 6);
});

test('phase noise keeps the power, and decorrelates as exp(−π·linewidth·lag)', () => {
  const iq = tone(200_000);
  addPhaseNoise(iq, 0.005, new Random([1]));
  expect(meanPower(iq)).toBeCloseTo(1, 6);
  for (const lag of [5, 40]) {
    const products = Array.from({ length: 199_000 }, (_, n) => Math.cos(phaseAt(iq, n + lag) - phaseAt(iq, n)));
    expect(Math.abs(mean(products) - Math.exp(-Math.PI * 0.005 * lag))).toBeLessThan(0.015);
  }
});

test('the amplifier is linear when backed off, 2^(−1/2p) down at saturation, and never passes it', () => {
  const iq = Float32Array.of(0, 0, 1e-3, 0, 2, 0, 1e30, 0);
  applyAmplifier(iq, { saturation: 2, smoothness: 20, phaseRad: 0.1 });
  expect(magnitudeAt(iq, 0)).toBe(0);
  expect(magnitudeAt(iq, 1)).toBeCloseTo(1e-3, 9);
  expect(magnitudeAt(iq, 2)).toBeCloseTo(2 * 2 ** (-1 / 40), 6);
  expect(magnitudeAt(iq, 3)).toBeCloseTo(2, 6);
  expect([1, 2, 3].map((n) => phaseAt(iq, n))).toEqual([0, 0.1, 0.2].map((phase) => expect.closeTo(phase, 6)));
});

test("two tones intermodulate as the cubic term of the amplifier's curve predicts", () => {
  // With p = 1, y ≈ x − x|x|²/2, so two tones of amplitude A give a third of A³/2.
  const second = tone(1000, 0.06, 0.02);
  const iq = tone(1000, 0.05, 0.02).map((value, i) => value + second[i]);
  applyAmplifier(iq, { saturation: 1, smoothness: 1 });
  expect(decibels(linePower(iq, 0.07))).toBeCloseTo(decibels((0.02 ** 3 / 2) ** 2), 1);
});

test('the turn-on errors fall to 1/e in one time constant, and then vanish', () => {
  const iq = tone(2000);
  applyTurnOn(iq, { settlingSamples: 100, initialGain: 0, initialFrequency: 0.002 });
  const frequencyAt = (n) => wrap(phaseAt(iq, n + 1) - phaseAt(iq, n - 1)) / (4 * Math.PI);
  expect(magnitudeAt(iq, 0)).toBe(0);
  expect(magnitudeAt(iq, 100)).toBeCloseTo(1 - 1 / Math.E, 6);
  expect(frequencyAt(100)).toBeCloseTo(0.002 / Math.E, 6);
  expect(magnitudeAt(iq, 1990)).toBeCloseTo(1, 6);
  expect(frequencyAt(1990)).toBeCloseTo(0, 6);
});
