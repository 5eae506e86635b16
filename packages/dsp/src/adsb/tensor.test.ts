import { describe, expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import { adsbBurst, adsbTensor, extendedSquitter, modulateModeS } from '../index.js';
import { largestError, magnitudeAt, references, tone } from '../testing/signals.js';

describe('adsbBurst', () => {
  test.each([
    [undefined, 410, 1024],
    ['authors', 256, 1024],
    ['preamble', 0, 80],
    ['none', 0, 1024],
  ])('mask %s keeps points %d to %d, and leaves its input alone', (mask, from, to) => {
    const iq = tone(1218, 0.01);
    const expected = iq
      .slice(0, 2048)
      .fill(0, 0, 2 * from)
      .fill(0, 2 * to);
    expect(largestError(adsbBurst(iq, { sampleRate: 10e6, mask }), expected)).toBe(0);
    expect(iq).toEqual(tone(1218, 0.01));
  });

  test("the slow fall of the address's last pulse is hidden too", () => {
    const [zeros, ones] = [0x000000, 0xffffff].map((address) => {
      const frame = extendedSquitter(address, [1, 2, 3, 4, 5, 6, 7]).fill(0, 11);
      return adsbBurst(modulateModeS(frame, { sampleRate: 10e6, riseUs: 0.1, fallUs: 0.2 }), { sampleRate: 10e6 });
    });
    expect(largestError(zeros, ones)).toBeLessThan(1e-6);
  });

  test.each([2e6, 2.4e6, 8e6, 25e6])('from %d S/s it is resampled, with no trace of the address', (sampleRate) => {
    const resampled = adsbBurst(tone(4000, 1e5 / sampleRate), { sampleRate, mask: 'none' });
    expect(largestError(resampled.subarray(200), tone(1024, 0.01).subarray(200))).toBeLessThan(3e-3);

    const burstOf = (address, mask) => {
      const frame = extendedSquitter(address, [1, 2, 3, 4, 5, 6, 7]).fill(0, 11);
      return adsbBurst(modulateModeS(frame, { sampleRate, riseUs: 0, fallUs: 0 }), { sampleRate, mask });
    };
    const leak = (mask) => largestError(burstOf(0x000000, mask), burstOf(0xffffff, mask));
    expect(leak('address')).toBeLessThan(1e-6);
    expect(leak('preamble')).toBe(0);
    expect(leak('authors')).toBeGreaterThan(0.5);
  });

  test('pads a short message, and refuses an unknown mask', () => {
    const burst = adsbBurst(tone(640), { sampleRate: 10e6 });
    expect([burst.length, magnitudeAt(burst, 639), magnitudeAt(burst, 640)]).toEqual([2048, 1, 0]);
    expect(() => adsbBurst(tone(640), { sampleRate: 10e6, mask: 'icao' })).toThrow(InputError);
  });
});

describe('adsbTensor', () => {
  test('matches NumPy in every plane', () => {
    const { message, tensor } = references.adsb;
    const ours = adsbTensor(adsbBurst(Float32Array.from(message), { sampleRate: 10e6, mask: 'authors' }));
    for (const plane of [0, 1, 2]) {
      const inPlane = (_, i) => i % 3 === plane;
      const expected = tensor.filter(inPlane);
      expect(largestError(ours.filter(inPlane), expected)).toBeLessThan(1e-6 * Math.max(...expected.map(Math.abs)));
    }
  });

  test('of silence or a flat envelope is zero, a NaN shows, and another length is refused', () => {
    for (const level of [0, 2]) expect(adsbTensor(tone(1024, 0, level)).every((value) => value === 0)).toBe(true);
    expect(adsbTensor(tone(1024).fill(NaN, 9, 10)).some(Number.isNaN)).toBe(true);
    expect(() => adsbTensor(tone(1218))).toThrow(InputError);
  });
});
