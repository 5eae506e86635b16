import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { describeWithShared, sharedPath } from '../../../../testing/requirements.js';
import {
  addCarrierLeakage,
  addNoise,
  amplify,
  createModeSDecoder,
  extendedSquitter,
  modulateModeS,
  resample,
  shiftFrequency,
} from '../index.js';
import { largestError, noise, readCapture, searchAll } from '../testing/signals.js';

const decode = (iq, sampleRate, chunks) => searchAll(createModeSDecoder({ sampleRate }), iq, chunks);
const hexOf = (frame) => Buffer.from(frame).toString('hex');
const hexes = (messages) => messages.map(({ hex }) => hex);

/** The remainder by long division, sharing nothing with the decoder's table. */
function remainder(hex) {
  let bits = BigInt(`0x${hex}`);
  for (let top = BigInt(4 * hex.length - 1); top >= 24n; top--)
    if ((bits >> top) & 1n) bits ^= 0x1fff409n << (top - 24n);
  return Number(bits);
}

const withParity = (hex, overlay = 0) =>
  Buffer.from(hex + (remainder(`${hex}000000`) ^ overlay).toString(16).padStart(6, '0'), 'hex');

function squitters(count) {
  const random = new Random([1]);
  const bytes = () => Array.from({ length: 7 }, () => random.integer(256));
  return Array.from({ length: count }, () => extendedSquitter(random.integer(2 ** 24), bytes()));
}

/** A frame every `periodUs`, each at its own phase, frequency offset and timing between samples. */
function capture(frames, sampleRate, { snrDb = 30, periodUs = 190 } = {}) {
  const random = new Random([2]);
  const samples = Math.round(periodUs * 1e-6 * sampleRate);
  const iq = new Float32Array(2 * samples * frames.length);
  const starts = frames.map((frame, i) => {
    const delay = random.uniform();
    const waveform = modulateModeS(frame, { sampleRate, samples, delay });
    shiftFrequency(
      waveform,
      (random.uniform(-0.1, 0.1) * Math.min(sampleRate, 10e6)) / sampleRate,
      random.uniform(0, 7),
    );
    iq.set(waveform, 2 * samples * i);
    return samples * i + delay;
  });
  addNoise(iq, 10 ** (-snrDb / 10), random);
  return { iq, starts };
}

test.each([2e6, 2.048e6, 2.4e6, 3.125e6, 4e6, 8e6, 10e6, 20e6, 61.44e6])(
  'reads and times every frame at %d S/s',
  (rate) => {
    const frames = squitters(60);
    const { iq, starts } = capture(frames, rate);
    const messages = decode(iq, rate);
    expect(hexes(messages)).toEqual(frames.map(hexOf));
    expect(messages.every(({ df, icao, hex }) => df === 17 && icao === hex.slice(2, 8))).toBe(true);
    expect(
      largestError(
        messages.map(({ sample }) => sample),
        starts,
      ),
    ).toBeLessThan(0.6 + 0.03e-6 * rate);
  },
);

test.each([
  [2e6, 20],
  [2.4e6, 16],
  [10e6, 9],
])('at %d S/s, reads 95%% of frames at %d dB', (rate, snrDb) => {
  expect(decode(capture(squitters(200), rate, { snrDb }).iq, rate).length).toBeGreaterThanOrEqual(190);
});

test.each([2e6, 10e6])('at %d S/s, reads frames with no pause between them, and a lone noiseless one', (sampleRate) => {
  const frames = squitters(100);
  expect(hexes(decode(capture(frames, sampleRate, { periodUs: 121 }).iq, sampleRate))).toEqual(frames.map(hexOf));
  expect(decode(modulateModeS(frames[0], { sampleRate }), sampleRate)).toMatchObject([
    { sample: 0, hex: hexOf(frames[0]) },
  ]);
});

test('does not depend on the chunks or the scale', async () => {
  const { iq } = capture(squitters(60), 2.4e6, { snrDb: 14 });
  const expected = decode(iq, 2.4e6);
  expect(expected.length).toBeGreaterThan(40);
  const chunks = fc.array(fc.integer({ min: 1, max: 20_000 }), { minLength: 1 });
  const property = fc.property(chunks, fc.integer({ min: -25, max: 25 }), (sizes, exponent) => {
    const scaled = iq.slice();
    amplify(scaled, 10 ** exponent);
    expect(decode(scaled, 2.4e6, sizes)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 20, examples: [[[1], 0]] });
});

test('reads a frame once wherever it lies around the end of a segment', () => {
  const [frame] = squitters(1);
  for (let delay = 8180; delay < 8200; delay += 0.25) {
    expect(hexes(decode(modulateModeS(frame, { sampleRate: 2e6, delay }), 2e6))).toEqual([hexOf(frame)]);
  }
});

test('sees past a DC offset, and loses only the frame that holds a NaN', () => {
  const frames = squitters(30);
  const { iq } = capture(frames, 4e6, { periodUs: 400 });
  addCarrierLeakage(iq, { re: 2, im: -1 });
  expect(hexes(decode(iq.fill(NaN, 200, 202), 4e6))).toEqual(frames.slice(1).map(hexOf));
});

test('drops a frame with a wrong bit', () => {
  const frames = squitters(112).map((frame, bit) =>
    frame.map((byte, i) => (i === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte)),
  );
  expect(decode(capture(frames, 4e6).iq, 4e6)).toEqual([]);
});

test('believes an address or interrogator code in the parity only when it has been heard before', () => {
  const altitude = withParity('20000f1f', 0xabc123);
  const allCall = withParity('5dabc123', 60);
  const frames = [
    altitude,
    allCall,
    withParity('5dabc123'),
    altitude,
    allCall,
    allCall,
    withParity('20000f1f', 0xabc124),
  ];
  expect(decode(capture(frames, 4e6).iq, 4e6)).toMatchObject([
    { sample: expect.closeTo(2 * 760, -1), df: 11, icao: 'abc123' },
    { sample: expect.closeTo(3 * 760, -1), df: 4, icao: 'abc123' },
    { sample: expect.closeTo(5 * 760, -1), df: 11, icao: 'abc123' },
  ]);
});

test.each([2e6, 10e6])('at %d S/s, finds no phantom in noise, even with 500 aircraft known', (sampleRate) => {
  const decoder = createModeSDecoder({ sampleRate });
  const known = decoder.push(capture(squitters(500), sampleRate).iq);
  expect([...known, ...searchAll(decoder, noise(2e6, 0.1))]).toHaveLength(500);
});

test.each([1e6, 2.4, NaN, undefined])('refuses a rate of %s', (sampleRate) => {
  expect(() => createModeSDecoder({ sampleRate })).toThrow(InputError);
});

describeWithShared('on real captures', () => {
  const modes1 = ['modes1.bin', 2e6, Uint8Array, { zero: 127.5 }];

  function recall(file, messages, scale, isWanted) {
    const csv = readFileSync(sharedPath(`data/adsb/${file.split('.')[0]}.expected.csv`), 'utf8');
    const rows = csv
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split(','))
      .filter(([, df]) => isWanted(Number(df)));
    const isFound = ([sample, ...fields]) =>
      messages.some(
        (found) =>
          String([found.df, found.icao, found.hex]) === String(fields) && Math.abs(found.sample / scale - sample) <= 1,
      );
    return rows.filter(isFound).length / rows.length;
  }

  test.each([
    modes1,
    ['x-1.iq.raw', 2e6, Uint8Array, { zero: 127.5 }],
    ['test_1641427457780.iq', 2.4e6, Int16Array, { swapIq: true }],
  ])('finds what dump1090 finds in %s, and nothing with a bad CRC', (file, rate, Type, layout) => {
    const messages = decode(readCapture(`adsb/${file}`, Type, layout), rate);
    expect(recall(file, messages, 1, (df) => df === 17)).toBe(1);
    expect(recall(file, messages, 1, () => true)).toBeGreaterThanOrEqual(0.95);
    for (const { df, icao, hex } of messages) {
      if (df === 11) expect(remainder(hex)).toBeLessThan(80);
      else expect(remainder(hex)).toBe(df === 17 ? 0 : parseInt(icao, 16));
    }
  });

  test.each([2.4e6, 10e6])('finds 95%% of the ADS-B in modes1.bin after resampling to %d S/s', (to) => {
    const [file, rate, Type, layout] = modes1;
    const messages = decode(resample(readCapture(`adsb/${file}`, Type, layout), rate, to), to);
    expect(recall(file, messages, to / rate, (df) => df === 17)).toBeGreaterThanOrEqual(0.95);
  });
});
