import { Random } from '@radioprint/core';
import {
  addNoise,
  createBurstDetector,
  createModeSDecoder,
  extendedSquitter,
  modulateModeS,
  shiftFrequency,
  type StreamSearch,
} from '@radioprint/dsp';
import { interleave, timed, type Benchmark, type Contender } from './benchmark.js';

const MESSAGES_PER_SECOND = 1000;
const NOISE_POWER = 10 ** -2.5;
const CHUNK_VALUES = 2 ** 17;

/** One simulated second of busy 1090 MHz traffic, at 25 dB. */
function traffic(sampleRate: number): Float32Array {
  const random = new Random(['traffic benchmark']);
  const samples = sampleRate / MESSAGES_PER_SECOND;
  const iq = new Float32Array(2 * sampleRate);
  for (let slot = 0; slot < MESSAGES_PER_SECOND; slot++) {
    const payload = Array.from({ length: 7 }, () => random.integer(256));
    const frame = extendedSquitter(random.integer(2 ** 24), payload);
    const message = modulateModeS(frame, { sampleRate, samples, delay: random.uniform(0, samples / 2) });
    shiftFrequency(message, random.uniform(-1e5, 1e5) / sampleRate, random.uniform(0, 2 * Math.PI));
    iq.set(message, 2 * samples * slot);
  }
  addNoise(iq, NOISE_POWER, random);
  return iq;
}

/** Streams the traffic through a search, which must find 99% of the messages for its time to count. */
function searching(sampleRate: number, createSearch: (sampleRate: number) => StreamSearch<unknown>): Contender {
  const iq = traffic(sampleRate);
  return () =>
    timed(() => {
      const search = createSearch(sampleRate);
      let found = 0;
      for (let at = 0; at < iq.length; at += CHUNK_VALUES)
        found += search.push(iq.subarray(at, at + CHUNK_VALUES)).length;
      found += search.finish().length;
      if (found < 0.99 * MESSAGES_PER_SECOND)
        throw new Error(`Only ${found} messages were found at ${sampleRate} S/s.`);
    });
}

const decoding = (rate: number) => searching(rate, (sampleRate) => createModeSDecoder({ sampleRate }));

export const CAPTURE_BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  async 'adsb-decode'() {
    const ms = await interleave({ lowest: decoding(2e6), usual: decoding(2.4e6), high: decoding(10e6) });
    const details = { input: 'simulated, 2 MS/s', 'at 2.4 MS/s': 1000 / ms.usual, 'at 10 MS/s': 1000 / ms.high };
    return { ours: 1000 / ms.lowest, unit: 'x real time', details };
  },

  async 'burst-detect'() {
    const sampleRate = 10e6;
    const { ms } = await interleave({ ms: searching(sampleRate, () => createBurstDetector()) });
    return { ours: sampleRate / 1000 / ms, unit: 'MS/s' };
  },
};
