import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import {
  addNoise,
  applyMultipath,
  applyReceiver,
  drawMultipath,
  driftMultipath,
  meanPower,
  quantize,
} from '../index.js';
import { decibels, difference, largestError, linePower, magnitudeAt, mean, noise, tone } from '../testing/signals.js';

test.each([0, 30])('noise gives a measured SNR of %d dB, split evenly between I and Q', (snrDb) => {
  const clean = tone(100_000, 0.01);
  const noisy = clean.slice();
  addNoise(noisy, 10 ** (-snrDb / 10), new Random([1]));
  const added = difference(noisy, clean);
  expect(-decibels(meanPower(added))).toBeCloseTo(snrDb, 1);
  expect(meanPower(added.map((value, i) => (i % 2) * value)) / meanPower(added)).toBeCloseTo(0.5, 2);
});

test('multipath is a convolution that keeps the power of noise', () => {
  const impulse = Float32Array.of(0, 1, 0, 0, 0, 0, 0, 0);
  applyMultipath(impulse, Float32Array.of(4, 0, 0, 0, 0, 3));
  expect(largestError(impulse, [0, 0.8, 0, 0, -0.6, 0, 0, 0])).toBeLessThan(1e-7);

  const iq = noise(100_000);
  applyMultipath(iq, drawMultipath({ echoes: 4, echoDb: 0, decayDb: 1 }, new Random([1])));
  expect(meanPower(iq)).toBeCloseTo(1, 1);
});

test('echoes follow their profile, and drift keeps it with the asked correlation', () => {
  const profile = { echoes: 3, echoDb: -10, decayDb: 3 };
  const random = new Random([1]);
  const before = Array.from({ length: 20_000 }, () => drawMultipath(profile, random));
  const after = before.map((response) => driftMultipath(response, profile, 0.8, random));
  const tapPower = (responses, tap) => mean(responses.map((response) => magnitudeAt(response, tap) ** 2));
  for (const responses of [before, after]) {
    const [direct, first, second, third] = [0, 1, 2, 3].map((tap) => tapPower(responses, tap));
    expect(direct).toBe(1);
    expect(Math.abs(decibels(first + second + third) + 10)).toBeLessThan(0.1);
    expect(Math.abs(decibels(first / third) - 6)).toBeLessThan(0.15);
  }
  const covariance = mean(before.map((old, i) => old[2] * after[i][2] + old[3] * after[i][3]));
  expect(covariance / tapPower(before, 1)).toBeCloseTo(0.8, 1);
});

test.each([8, 12])('%d bits give an SNR of 6.02·bits + 1.76 dB on a full-scale tone', (bits) => {
  const clean = tone(50_000, 0.0123457, 1 - 2 ** (1 - bits));
  const coarse = clean.slice();
  quantize(coarse, { bits, fullScale: 1 });
  const snrDb = decibels(meanPower(clean) / meanPower(difference(coarse, clean)));
  expect(Math.abs(snrDb - (6.02 * bits + 1.76))).toBeLessThan(0.2);
});

test('the converter clips at its lowest and highest codes', () => {
  const iq = Float32Array.of(500, -500);
  quantize(iq, { bits: 8, fullScale: 128 });
  expect([...iq]).toEqual([127, -128]);
});

test('a receiver that is tuned high lowers a tone, and adds its image, response and DC offset', () => {
  const iq = tone(1001, 0.26);
  const response = Float32Array.of(0.8, 0, 0, 0.6);
  applyReceiver(iq, {
    frequencyOffset: 0.01,
    imbalance: { gain: 1.2, phaseRad: 0 },
    response,
    dcOffset: { re: 0.1, im: 0 },
  });
  const settled = iq.subarray(2);
  // The response is 0.8 + 0.6 at a quarter of the sample rate, and 0.8 − 0.6 at its negative.
  expect(linePower(settled, 0.25)).toBeCloseTo((1.1 * 1.4) ** 2, 5);
  expect(linePower(settled, -0.25)).toBeCloseTo((0.1 * 0.2) ** 2, 7);
  expect(linePower(settled, 0)).toBeCloseTo(0.01, 7);
});
