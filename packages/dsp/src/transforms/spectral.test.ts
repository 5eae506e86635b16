import { describe, expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import {
  addNoise,
  amplify,
  estimateOffsetFromRepeats,
  estimateOffsetFromSpectrum,
  pskConstellation,
  randomSymbols,
  rootRaisedCosine,
  shapePulses,
  shiftFrequency,
  spectrogram,
  wifiPreamble,
} from '../index.js';
import { largestError, linePower, mean, noise, references, tone } from '../testing/signals.js';

describe('spectrogram', () => {
  test.each(references.spectrogram)('matches SciPy with a $options.window window', ({ options, power }) => {
    const { data, cols } = spectrogram(Float32Array.from(references.noise), options);
    expect(cols).toBe(options.fftSize);
    expect(largestError(data, power)).toBeLessThan(1e-6 * Math.max(...power));
  });

  test.each([2, 4, 8, 16, 32, 64, 128, 256, 512, 1024])('a frame of %d samples equals the definition', (size) => {
    const iq = noise(size);
    const expected = Array.from({ length: size }, (_, bin) => linePower(iq, bin / size - 0.5));
    expect(largestError(spectrogram(iq, { size, window: 'rectangular' }).data, expected)).toBeLessThan(1e-6 / size);
  });

  test('has no rows for less than a frame, and refuses bad options', () => {
    expect(spectrogram(tone(255))).toMatchObject({ rows: 0, cols: 256 });
    for (const options of [{ hop: 0 }, { size: 1.5 }, { fftSize: 300 }, { fftSize: 64 }, { window: 'hanning' }]) {
      expect(() => spectrogram(tone(512), options)).toThrow(InputError);
    }
  });
});

describe('frequency offset', () => {
  test("from Wi-Fi's short training field is unbiased, with the spread that theory gives", () => {
    const random = new Random([1]);
    const preamble = wifiPreamble();
    const errors = Array.from({ length: 1000 }, () => {
      const iq = preamble.slice(0, 2 * 32);
      shiftFrequency(iq, 0.01);
      addNoise(iq, 0.01, random);
      return estimateOffsetFromRepeats(iq, 16) - 0.01;
    });
    // Moose: the phase between two copies of L samples has variance 1/(L·SNR).
    const deviation = Math.sqrt(1 / (16 * 100)) / (2 * Math.PI * 16);
    expect(Math.abs(mean(errors))).toBeLessThan(0.1 * deviation);
    expect(Math.sqrt(mean(errors.map((error) => error ** 2))) / deviation).toBeCloseTo(1, 1);
  });

  test('of a tone is found to a fiftieth of a bin, anywhere in the band', async () => {
    const frequencies = fc.double({ min: -0.499, max: 0.499, noNaN: true });
    const property = fc.property(frequencies, fc.integer({ min: 50, max: 600 }), (frequency, samples) => {
      expect(Math.abs(estimateOffsetFromSpectrum(tone(samples, frequency)) - frequency) * samples).toBeLessThan(0.02);
    });
    await fc.assert(property, { seed: 1 });
  });

  test.each([1, 1e20])('of QPSK at scale %d is found blind, from its fourth power', (scale) => {
    const random = new Random([1]);
    const iq = shapePulses(randomSymbols(pskConstellation(4), 500, random), rootRaisedCosine(4));
    shiftFrequency(iq, -0.0173);
    addNoise(iq, 0.1, random);
    amplify(iq, scale);
    expect(estimateOffsetFromSpectrum(iq, 4)).toBeCloseTo(-0.0173, 4);
  });

  test('of silence is 0, and a period longer than the signal is refused', () => {
    expect(estimateOffsetFromSpectrum(new Float32Array(64), 4)).toBe(0);
    expect(() => estimateOffsetFromRepeats(tone(16), 16)).toThrow(InputError);
  });
});
