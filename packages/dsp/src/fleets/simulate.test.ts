import { describe, expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import {
  adsbTensor,
  estimateOffsetFromRepeats,
  estimateOffsetFromSpectrum,
  fleetSchema,
  meanPower,
  rootRaisedCosine,
  simulateFleet,
  SIMULATION_VERSION,
} from '../index.js';
import { decibels, difference, largestError, mean } from '../testing/signals.js';

/** Every burst of a fleet, as { transmitter, iq } and its columns. */
function simulate(settings) {
  const fleet = simulateFleet(settings);
  const size = fleet.shape.reduce((product, length) => product * length);
  const bursts = [...fleet.batches()].flatMap(({ samples, transmitters, columns }) => {
    expect(samples.length).toBe(size * transmitters.length);
    return transmitters.map((transmitter, row) => ({
      transmitter,
      iq: samples.subarray(row * size, (row + 1) * size),
      ...Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]])),
    }));
  });
  expect(bursts).toHaveLength(fleet.bursts);
  return bursts;
}

const of = (bursts, name) => bursts.filter(({ transmitter }) => transmitter === name).map(({ iq }) => iq);
const joined = (bursts) => Float32Array.from(bursts.flatMap(({ iq }) => [...iq]));
const spread = (values) => Math.max(...values) - Math.min(...values);

// Stored results are keyed by SIMULATION_VERSION. If a projection changes, raise that and then update these.
test.each([
  [{ simulate: 'qpsk8' }, -0.3068],
  [{ simulate: 'qpsk', transmitters: 3 }, -32.9693],
  [{ simulate: 'adsb', transmitters: 3 }, 1786.1484],
  [{ simulate: 'adsb', transmitters: 3, representation: 'iq', mask: 'none' }, -65.8229],
  [{ simulate: 'wifi', transmitters: 3, days: 2, receivers: 2 }, -13.8079],
])('%j gives the samples of version 1', (settings, projection) => {
  expect(SIMULATION_VERSION).toBe(1);
  const random = new Random(['projection']);
  const samples = joined(simulate({ ...settings, bursts: 2 }));
  expect(samples.reduce((sum, value) => sum + value * random.normal(), 0)).toBeCloseTo(projection, 3);
});

describe.each([{ simulate: 'qpsk' }, { simulate: 'adsb', representation: 'iq', mask: 'none' }, { simulate: 'wifi' }])(
  '$simulate',
  (kind) => {
    const small = { ...kind, transmitters: 2, bursts: 10 };

    test('a larger fleet contains a smaller one, and another seed shares nothing with it', () => {
      const larger = simulate({ ...kind, transmitters: 4, bursts: 12 });
      expect(of(larger, 'tx2').slice(0, 10)).toEqual(of(simulate(small), 'tx2'));
      const all = [...larger, ...simulate({ ...small, seed: 2 })];
      expect(new Set(all.map(({ iq }) => String(iq.subarray(0, 40)))).size).toBe(all.length);
    });

    test('an SNR sweep changes only the noise, by the asked amount', () => {
      const added = difference(joined(simulate({ ...small, snrDb: 10 })), joined(simulate({ ...small, snrDb: 200 })));
      expect(Math.abs(decibels(meanPower(added)) + 10)).toBeLessThan(0.2);
    });
  },
);

test("qpsk8 has the gains and leakages of the paper's Table 2", () => {
  const gains = [0.9608, 1.0408, 0.9608, 1.0408, 0.9802, 1.0202, 0.9608, 1.0408];
  const leakages = [
    [1, 2],
    [1, 2],
    [-2, -2],
    [-2, -2],
    [1, 2],
    [1, 2],
    [1, 0],
    [1, 0],
  ];
  const bursts = simulate({ simulate: 'qpsk8', bursts: 1, samples: 16_384, snrDb: 200 });
  const { taps } = rootRaisedCosine(16);
  const dcGain = taps.reduce((sum, tap) => sum + tap);
  bursts.forEach(({ transmitter, iq }, index) => {
    expect(transmitter).toBe(String(index + 1));
    for (const part of [0, 1]) {
      // After a matched filter, each branch takes two levels: leakage ± gain/√2.
      const symbols = Array.from({ length: 1000 }, (_, n) =>
        taps.reduce((sum, tap, k) => sum + tap * iq[2 * (16 * n + k) + part], 0),
      );
      const [high, low] = [1, -1].map((sign) => mean(symbols.filter((value) => sign * value > 0)));
      expect((high - low) / 16 / Math.SQRT2).toBeCloseTo(part === 0 ? gains[index] : 1, 2);
      expect((high + low) / 2 / dcGain).toBeCloseTo(leakages[index][part] / 100, 2);
    }
  });
});

describe('adsb', () => {
  const settings = { simulate: 'adsb', transmitters: 12, bursts: 4, representation: 'iq' };

  test('the tensor is that of the masked I/Q', () => {
    const tensors = simulate({ ...settings, representation: 'tensor' });
    simulate(settings).forEach(({ iq }, i) => {
      expect(meanPower(iq.subarray(0, 800))).toBe(0);
      expect(largestError(tensors[i].iq, adsbTensor(iq))).toBe(0);
    });
  });

  test('a transponder keeps its address and its carrier, but not its payload', () => {
    const bursts = simulate({ ...settings, mask: 'none', snrDb: 40 });
    const bits = (iq, from, to) =>
      Array.from({ length: to - from }, (_, i) => 2 * (80 + 10 * (from + i)))
        .map((at) => Number(meanPower(iq.subarray(at, at + 10)) > meanPower(iq.subarray(at + 10, at + 20))))
        .join('');
    const distinct = (from, to) => new Set(bursts.map(({ iq }) => bits(iq, from, to))).size;
    expect(bits(bursts[0].iq, 0, 8)).toBe('10001101');
    expect([distinct(0, 8), distinct(8, 32), distinct(32, 88)]).toEqual([1, 12, 48]);

    const carrierHz = (iq) => 10e6 * estimateOffsetFromSpectrum(iq);
    expect(spread(of(bursts, 'tx1').map(carrierHz))).toBeLessThan(5e3);
    expect(spread(bursts.map(({ iq }) => carrierHz(iq)))).toBeGreaterThan(100e3);
  });
});

describe('wifi', () => {
  const settings = { simulate: 'wifi', transmitters: 6, days: 3, receivers: 2, bursts: 2, snrDb: 50 };

  test('has every transmitter on every day and receiver, and more of either changes no burst', () => {
    const bursts = simulate(settings);
    expect(new Set(bursts.map(({ transmitter, day, receiver }) => transmitter + day + receiver)).size).toBe(36);
    const kept = bursts.filter(({ day, receiver }) => day !== 'day3' && receiver === 'rx1');
    expect(kept).toEqual(simulate({ ...settings, days: 2, receivers: 1 }));
  });

  test("a radio's carrier stays within the standard's tolerance, and drifts a little from day to day", () => {
    const bursts = simulate({ ...settings, receivers: 1, bursts: 100 });
    // Phase noise puts one packet's estimate off by up to 0.9 ppm, so a day's packets are averaged.
    const ppm = (iq) => (estimateOffsetFromRepeats(iq.subarray(2 * 80, 2 * 190), 20) * 25e6) / 2462;
    const dailyPpm = (name) =>
      [0, 100, 200].map((first) =>
        mean(
          of(bursts, name)
            .slice(first, first + 100)
            .map(ppm),
        ),
      );
    const radios = ['tx1', 'tx2', 'tx3', 'tx4', 'tx5', 'tx6'].map(dailyPpm);
    expect(Math.max(...radios.flat().map(Math.abs))).toBeLessThan(20 + 2.5 + 0.5);
    expect(spread(radios.flat())).toBeGreaterThan(10);
    expect(mean(radios.map(spread))).toBeCloseTo(0.5, 0);
  });
});

test.each([
  ['qpsk8', [1024, 2], 32_000],
  ['qpsk', [1024, 2], 8000],
  ['adsb', [32, 32, 3], 42_800],
  ['wifi', [256, 2], 16_000],
])('%s has its default size, and its parsed settings parse to themselves', (simulate, shape, bursts) => {
  const settings = fleetSchema.parse({ simulate });
  expect(simulateFleet(settings)).toMatchObject({ shape, bursts });
  expect(fleetSchema.parse(settings)).toEqual(settings);
});

test('a large fleet comes lazily in batches of at most 4 MiB, with no burst repeated between them', () => {
  const [first, second] = simulateFleet({ simulate: 'qpsk', transmitters: 100, bursts: 5000 }).batches();
  expect(first.samples.byteLength).toBe(4 * 2 ** 20);
  expect(largestError(first.samples, second.samples)).toBeGreaterThan(1);
});

test('refuses bad settings and an oversized fleet at once', () => {
  expect(() => simulateFleet({ simulate: 'qpsk8', snr: 30 })).toThrow('snr');
  expect(() => simulateFleet({ simulate: 'qpsk', bursts: 0 })).toThrow(InputError);
  expect(() => simulateFleet({ simulate: 'wifi', transmitters: 1e5, days: 1e3 })).toThrow('the limit is 4 GiB');
});
