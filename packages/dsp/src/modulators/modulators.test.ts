import { describe, expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import {
  extendedSquitter,
  meanPower,
  modulateGfsk,
  modulateModeS,
  pskConstellation,
  qamConstellation,
  randomSymbols,
  rootRaisedCosine,
  shapePulses,
  wifiPreamble,
} from '../index.js';
import { decibels, largestError, linePower, magnitudeAt, mean, phaseAt, wrap } from '../testing/signals.js';

describe.each([
  ['BPSK', pskConstellation(2), 2],
  ['QPSK', pskConstellation(4), Math.SQRT2],
  ['8-PSK', pskConstellation(8), 2 * Math.sin(Math.PI / 8)],
  ['16-QAM', qamConstellation(16), 2 / Math.sqrt(10)],
  ['64-QAM', qamConstellation(64), 2 / Math.sqrt(42)],
])('%s', (_, points, leastDistance) => {
  test('has unit power, the textbook least distance, and nearest neighbours one bit apart', () => {
    expect(meanPower(points)).toBeCloseTo(1, 6);
    let least = Infinity;
    for (let a = 0; a < points.length / 2; a++) {
      for (let b = 0; b < a; b++) {
        const distance = Math.hypot(points[2 * a] - points[2 * b], points[2 * a + 1] - points[2 * b + 1]);
        least = Math.min(least, distance);
        if (distance < 1.01 * leastDistance) expect(Math.log2(a ^ b) % 1).toBe(0);
      }
    }
    expect(least).toBeCloseTo(leastDistance, 6);
  });
});

test('refuses orders that have no constellation', () => {
  expect(() => pskConstellation(6)).toThrow(InputError);
  expect(() => qamConstellation(32)).toThrow(InputError);
});

describe('root-raised-cosine shaping', () => {
  // At roll-off 0.25 a tap falls on the formula's singularity.
  test.each([0.25, 0.35, 1])('with roll-off %d, a matched filter returns the symbols', (rollOff) => {
    const pulse = rootRaisedCosine(8, { rollOff, span: 16 });
    const symbols = randomSymbols(qamConstellation(16), 100, new Random([1]));
    const iq = shapePulses(symbols, pulse);
    const matched = Array.from({ length: 2 * 60 }, (_, i) =>
      pulse.taps.reduce((sum, tap, k) => sum + (tap * iq[2 * (8 * (i >> 1) + k) + (i & 1)]) / 8, 0),
    );
    expect(largestError(matched, symbols.subarray(2 * 16, 2 * 76))).toBeLessThan(0.01);
  });

  test('has unit power, and is 3 dB down at half the symbol rate and gone past the roll-off', () => {
    const pulse = rootRaisedCosine(16);
    expect(meanPower(shapePulses(randomSymbols(pskConstellation(4), 5000, new Random([1])), pulse))).toBeCloseTo(1, 2);
    const taps = [...pulse.taps].flatMap((tap) => [tap, 0]);
    const responseDb = (symbolRates) => decibels(linePower(taps, symbolRates / 16) / linePower(taps, 0));
    expect(Math.abs(responseDb(0.5) + 3)).toBeLessThan(0.2);
    expect(responseDb(0.8)).toBeLessThan(-35);
  });
});

describe('GFSK', () => {
  const frequencies = (bits) => {
    const iq = modulateGfsk(bits, { samplesPerSymbol: 32 });
    expect(
      largestError(
        bits.map((_, i) => magnitudeAt(iq, 32 * i + 5)),
        bits.map(() => 1),
      ),
    ).toBeLessThan(1e-6);
    return bits.map((_, i) => (wrap(phaseAt(iq, 32 * i + 16) - phaseAt(iq, 32 * i + 15)) * 32) / (2 * Math.PI));
  };

  test('deviates by a quarter of the symbol rate in a run of equal bits', () => {
    const deviations = frequencies([1, 1, 1, 0, 0, 0]);
    expect(deviations[1]).toBeCloseTo(0.25, 4);
    expect(deviations[4]).toBeCloseTo(-0.25, 4);
  });

  test('reaches 2·erf(π·BT/√(2·ln 2)) − 1 = 0.882 of that on alternating bits', () => {
    expect(frequencies([1, 0, 1, 0, 1, 0, 1, 0, 1])[4] / 0.25).toBeCloseTo(0.882, 2);
  });
});

describe('the Wi-Fi preamble', () => {
  test("matches the time-domain values of the standard's worked example", () => {
    const iq = wifiPreamble().map((value) => (value * Math.sqrt(52)) / 64);
    expect(iq).toHaveLength(2 * 320);
    const short = [0.046, 0.046, -0.132, 0.002, -0.013, -0.079, 0.143, -0.013, 0.092, 0];
    const long = [0.156, 0, -0.005, -0.12, 0.04, -0.111, 0.097, 0.083, 0.021, 0.028];
    for (const n of [0, 16, 144]) expect(largestError(iq.subarray(2 * n, 2 * n + 10), short)).toBeLessThan(6e-4);
    for (const n of [192, 256]) expect(largestError(iq.subarray(2 * n, 2 * n + 10), long)).toBeLessThan(6e-4);
  });

  test('is the same waveform at 25 MS/s', () => {
    const everyNth = (iq, step) => iq.filter((_, i) => (i >> 1) % step === 0);
    expect(largestError(everyNth(wifiPreamble(25e6), 5), everyNth(wifiPreamble(), 4))).toBeLessThan(1e-6);
    expect(meanPower(wifiPreamble(25e6))).toBeCloseTo(1, 1);
  });
});

describe('Mode S pulses', () => {
  const frame = extendedSquitter(0x4840d6, [0x20, 0x2c, 0xc3, 0x71, 0xc3, 0x2c, 0xe0]);
  const envelope = (waveform) => [...modulateModeS(frame, waveform).filter((_, i) => i % 2 === 0)];

  test('carry the parity of a well-known real message', () => {
    expect(Buffer.from(frame).toString('hex')).toBe('8d4840d6202cc371c32ce0576098');
  });

  test('lie at 0, 1, 3.5 and 4.5 µs, and then in the first half of each 1', () => {
    const chips = envelope({ sampleRate: 2e6, riseUs: 0, fallUs: 0 }).join('');
    expect(chips).toHaveLength(240);
    expect(chips.slice(0, 32)).toBe('1010000101000000' + '1001010110100110');
  });

  test('have the asked rise time, fall time and width', () => {
    const first = envelope({
      sampleRate: 1e9,
      samples: 1000,
      delay: 100,
      riseUs: 0.08,
      fallUs: 0.16,
      widthErrorUs: 0.03,
    });
    const isEdge = (level) => level > 0.1 && level < 0.9;
    expect(first.slice(0, 300).filter(isEdge)).toHaveLength(80);
    expect(first.slice(300).filter(isEdge)).toHaveLength(160);
    expect(1000 * mean(first)).toBeCloseTo(530, 2);
  });
});
