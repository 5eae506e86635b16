import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { describeWithShared, sharedPath } from '../../../../testing/requirements.js';
import { addCarrierLeakage, amplify, createBurstDetector, quantize } from '../index.js';
import { largestError, noise, readCapture, searchAll, tone } from '../testing/signals.js';

// One starts with the stream, one crosses a segment boundary, and one is cut off by the stream's end.
const BURSTS = [
  { start: 0, length: 700 },
  { start: 1501, length: 90 },
  { start: 4000, length: 333 },
  { start: 7777, length: 2000 },
  { start: 12_000, length: 345 },
];
const OPTIONS = { floorSpan: 4096 };

function capture({ bursts = BURSTS, samples = 12_345, noisePower = 1e-3, frequency = 0.07 } = {}) {
  const iq = noise(samples, noisePower);
  for (const { start, length, amplitude } of bursts) {
    tone(length, frequency, amplitude).forEach((value, i) => (iq[2 * start + i] += value));
  }
  return iq;
}

const detect = (iq, options = OPTIONS, chunks) => searchAll(createBurstDetector(options), iq, chunks);
const edges = (bursts) => bursts.flatMap(({ start, length }) => [start, start + length]);
const edgeError = (found, expected = BURSTS) => largestError(edges(found), edges(expected));

test.each([
  ['30 dB', { noisePower: 1e-3 }, 2],
  ['13 dB', { noisePower: 0.05 }, 2],
  ['no noise', { noisePower: 0 }, 0],
  ['a bare carrier at 0 Hz', { frequency: 0 }, 2],
  ['a bare carrier and no noise', { frequency: 0, noisePower: 0 }, 0],
])('finds the edges with %s', (_, signal, tolerance) => {
  expect(edgeError(detect(capture(signal)))).toBeLessThanOrEqual(tolerance);
});

test('does not depend on the chunks or the scale', async () => {
  const expected = detect(capture());
  const chunks = fc.array(fc.integer({ min: 1, max: 9000 }), { minLength: 1 });
  const property = fc.property(chunks, fc.integer({ min: -25, max: 25 }), (sizes, exponent) => {
    const iq = capture();
    amplify(iq, 10 ** exponent);
    expect(detect(iq, OPTIONS, sizes)).toEqual(expected);
  });
  await fc.assert(property, {
    seed: 1,
    numRuns: 30,
    examples: [
      [[1], 0],
      [[4096], 0],
    ],
  });
});

test('sees past a DC offset as strong as the bursts', () => {
  const iq = capture();
  addCarrierLeakage(iq, { re: 0.8, im: -0.6 });
  expect(edgeError(detect(iq))).toBeLessThanOrEqual(2);
});

test('is not misled by lost samples, or by noise below the last bit', () => {
  expect(edgeError(detect(capture().fill(0, 2 * 5000, 2 * 6000), {}))).toBeLessThanOrEqual(2);
  const coarse = capture({ noisePower: 1e-4 });
  quantize(coarse, { bits: 8, fullScale: 8 });
  expect(edgeError(detect(coarse))).toBeLessThanOrEqual(2);
});

test('finds weak bursts among strong ones, on a channel that is busy 80% of the time', () => {
  const bursts = Array.from({ length: 12 }, (_, i) => ({
    start: 100 + 1000 * i,
    length: 800,
    amplitude: i % 2 ? 100 : 0.3,
  }));
  expect(edgeError(detect(capture({ bursts })), bursts)).toBeLessThanOrEqual(2);
});

test('keeps a burst that fills a whole segment', () => {
  const bursts = [{ start: 3000, length: 6000 }];
  expect(edgeError(detect(capture({ bursts })), bursts)).toBeLessThanOrEqual(2);
});

test('bridges short pauses, and drops short bursts', () => {
  const bursts = [
    { start: 1000, length: 200 },
    { start: 1300, length: 200 },
    { start: 3000, length: 10 },
  ];
  expect(detect(capture({ bursts, noisePower: 0 }))).toEqual([{ start: 1000, length: 500 }]);
  expect(detect(capture({ bursts, noisePower: 0 }), { minGap: 100, minLength: 10 })).toEqual(bursts);
});

test('finds nothing in noise, silence or an empty stream', () => {
  for (const iq of [noise(1_500_001), new Float32Array(5000), new Float32Array()]) expect(detect(iq, {})).toEqual([]);
});

test('refuses a NaN, half a sample, an unknown option and samples after the end', () => {
  expect(() => detect(capture().fill(NaN, 10_001, 10_002))).toThrow('Sample 5000 is NaN');
  expect(() => detect(new Float32Array(3))).toThrow(InputError);
  expect(() => createBurstDetector({ threshold: 3 })).toThrow('threshold');
  const detector = createBurstDetector();
  detector.finish();
  expect(() => detector.push(tone(1))).toThrow('finished');
});

describeWithShared('on real captures', () => {
  test.each([
    ['enocean.complex', Float32Array, 3],
    ['esaver.complex16s', Int8Array, 3],
    ['homematic.complex32s', Int16Array, 2],
  ])('finds each transmission in %s', (file, Type, count) => {
    expect(detect(readCapture(`formats/raw/${file}`, Type), {})).toHaveLength(count);
  });

  test("agrees with the NB-IoT recording's annotations", () => {
    const name = 'formats/sigmf/V16-beacon-NB-IoT-uplink';
    const { annotations } = JSON.parse(readFileSync(sharedPath(`data/${name}.sigmf-meta`), 'utf8'));
    const annotated = [];
    for (const { 'core:sample_start': start, 'core:sample_count': length } of annotations) {
      const last = annotated.at(-1);
      if (last && last.start + last.length === start) last.length += length;
      else annotated.push({ start, length });
    }
    // The first transmission has no annotation.
    const found = detect(readCapture(`${name}.sigmf-data`, Int16Array), {}).slice(1);
    expect(edgeError(found, annotated)).toBeLessThan(20);
  });
});
