import { describe, expect, test } from '@jest/globals';
import { adsbBurst, adsbTensor } from '@radioprint/dsp';
import { fixture, load, refusal, repeatEach, SAMPLES, TRANSMITTERS } from '../testing/fixtures.js';

const ADDRESSES = Array(8).fill(['00ab12', '4840d6', 'a1b2c3']).flat();

describe('WiSig', () => {
  const wisig = fixture('standard/wisig.pkl');

  test('keeps receiver, day and equalisation, and both copies of a packet in one group', async () => {
    const { samples, transmitters, columns } = await load(wisig);
    expect(transmitters).toEqual(repeatEach(['tx1', 'tx2', 'tx10'], 12));
    expect(columns.receiver.slice(0, 12)).toEqual(repeatEach(['1-1', '14-7'], 6));
    expect(columns.day.slice(0, 6)).toEqual(repeatEach(['2021_03_01', '2021_03_08'], 3));
    expect(columns.equalized).toEqual(Array(12).fill(['0', '0', '1']).flat());
    expect(columns.burst).toEqual(
      repeatEach(
        Array.from({ length: 12 }, (_, group) => String(group)),
        3,
      ),
    );
    expect(samples.slice(128, 192)).toEqual(SAMPLES.slice(0, 64).map((value) => -value));
  });

  test('one version needs no groups', async () => {
    const { samples, transmitters, columns } = await load(wisig, { equalized: 'no' });
    expect({ samples, transmitters }).toEqual({ samples: SAMPLES, transmitters: TRANSMITTERS });
    expect(Object.keys(columns)).toEqual(['receiver', 'day', 'equalized']);
    expect((await load(wisig, { equalized: 'yes' })).columns.equalized).toEqual(Array(12).fill('1'));
  });
});

test('ORACLE is read whether its "cf32" is float32 or float64, and labelled from its file names', async () => {
  const { shape, samples, transmitters, columns } = await load(fixture('standard/oracle'));
  expect(shape).toEqual([128, 2]);
  expect(transmitters).toEqual(repeatEach(['3123D52', '3123D64', '3124E4A'], 8));
  expect([0, 1, 2].flatMap((file) => samples.slice(2048 * file, 2048 * file + 512))).toEqual(SAMPLES);
  expect([columns.distance[0], columns.run[0], columns.recording[0]]).toEqual([
    '2ft',
    '1',
    'WiFi_air_X310_3123D52_2ft_run1',
  ]);
  expect(columns.burst).toBeUndefined();
});

describe('ADS-B', () => {
  test("the paper's tensors come channels last, with the file's own split", async () => {
    const { shape, samples, transmitters, columns } = await load(fixture('standard/adsb-tensors.mat'));
    expect(shape).toEqual([32, 32, 3]);
    const expected = (i) => 1000 * Math.floor(i / 3072) + 100 * (i % 3) + (Math.floor((i % 3072) / 3) % 50);
    expect(samples).toHaveLength(24 * 3072);
    expect(samples.findIndex((value, i) => value !== expected(i))).toBe(-1);
    expect(transmitters).toEqual(Array(8).fill(['1', '2', '3']).flat());
    expect(columns).toEqual({ split: [...Array(18).fill('train'), ...Array(6).fill('test')] });
    expect(await refusal(load(fixture('standard/adsb-tensors.mat'), { mask: 'none' }))).toMatch(
      /--mask does not apply/,
    );
  });

  test('raw messages are masked, and become tensors unless a length is given', async () => {
    const raw = fixture('standard/adsb-raw.mat');
    const firstKept = async (mask) =>
      (await load(raw, { length: 1024, mask })).samples.findIndex((value) => value !== 0) / 2;
    expect(await firstKept('none')).toBe(0);
    expect(await firstKept(undefined)).toBeGreaterThanOrEqual(400);

    const iq = await load(raw, { length: 1024, mask: 'none' });
    expect(iq.samples.slice(2048, 2050)).toEqual([101, -50.5]);
    const tensors = await load(raw, { mask: 'none' });
    expect([tensors.shape, tensors.transmitters]).toEqual([[32, 32, 3], ADDRESSES]);
    expect(tensors.samples.slice(3072, 6144)).toEqual(
      Array.from(adsbTensor(Float32Array.from(iq.samples.slice(2048, 4096)))),
    );
  });

  test('a capture is decoded, and labelled by address', async () => {
    const capture = fixture('adsb-2msps.cu8');
    const { shape, transmitters } = await load(capture, { adsb: true, rate: 2e6 });
    expect([shape, transmitters]).toEqual([[32, 32, 3], ADDRESSES]);
    const { samples } = await load(capture, { adsb: true, rate: 2e6, length: 1024, maxBursts: 1 });
    const defaultMask = adsbBurst(new Float32Array(480).fill(1), { sampleRate: 2e6 });
    expect(samples.findIndex((value) => value !== 0)).toBe(defaultMask.findIndex((value) => value !== 0));
    expect(await refusal(load(capture, { adsb: true }))).toMatch(/--rate/);
    expect((await load(capture, { adsb: true, rate: 8e6 })).notes).toMatch(/No ADS-B message/);
  });
});
