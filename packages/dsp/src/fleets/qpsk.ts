import { Random } from '@radioprint/core';
import { z } from 'zod';
import { addNoise } from '../channels/noise.js';
import { addCarrierLeakage, applyIqImbalance } from '../impairments/quadrature.js';
import { powerFromDb, type Complex } from '../iq.js';
import { pskConstellation, randomSymbols } from '../modulators/constellations.js';
import { rootRaisedCosine, shapePulses } from '../modulators/pulse-shaping.js';
import { burstsField, count, numberedNames, seedField, snrField, transmittersField, type FleetModel } from './fleet.js';

interface QpskTransmitter {
  readonly name: string;
  readonly gain: number;
  readonly leakage: Complex;
}

/** Table 2 of Huang et al., Sensors 22(7):2662, 2022. */
const PAPER_TRANSMITTERS: readonly QpskTransmitter[] = [
  { name: '1', gain: 0.9608, leakage: { re: 0.01, im: 0.02 } },
  { name: '2', gain: 1.0408, leakage: { re: 0.01, im: 0.02 } },
  { name: '3', gain: 0.9608, leakage: { re: -0.02, im: -0.02 } },
  { name: '4', gain: 1.0408, leakage: { re: -0.02, im: -0.02 } },
  { name: '5', gain: 0.9802, leakage: { re: 0.01, im: 0.02 } },
  { name: '6', gain: 1.0202, leakage: { re: 0.01, im: 0.02 } },
  { name: '7', gain: 0.9608, leakage: { re: 0.01, im: 0 } },
  { name: '8', gain: 1.0408, leakage: { re: 0.01, im: 0 } },
];
const PAPER_SAMPLES_PER_SYMBOL = 16;

const sharedFields = {
  samples: count(1024, 65_536, 'Complex samples per burst.'),
  snrDb: snrField(30, 'Power of the ideal signal over that of the noise, per sample.'),
  seed: seedField,
};

export const qpsk8Schema = z
  .strictObject({ simulate: z.literal('qpsk8'), bursts: burstsField(4000), ...sharedFields })
  .describe('The eight QPSK transmitters of Huang et al., Table 2, named 1 to 8.');

export const qpskSchema = z
  .strictObject({
    simulate: z.literal('qpsk'),
    transmitters: transmittersField(20),
    bursts: burstsField(400),
    samplesPerSymbol: z.int().min(2).max(256).default(PAPER_SAMPLES_PER_SYMBOL).describe('Samples per QPSK symbol.'),
    maxGainImbalance: z.number().min(0).max(1).default(0.04).describe('ln(I gain / Q gain) is uniform within ± this.'),
    maxLeakage: z.number().min(0).max(1).default(0.02).describe('I and Q of the leakage are uniform within ± this.'),
    ...sharedFields,
  })
  .describe('QPSK transmitters that differ in gain imbalance and carrier leakage, drawn from the seed.');

type Signal = Pick<z.output<typeof qpskSchema>, 'bursts' | 'samples' | 'samplesPerSymbol' | 'snrDb' | 'seed'>;

/** x = G·Re s + j·Im s + ξ + noise, where s is root-raised-cosine QPSK of unit mean power. */
function qpskModel(signal: Signal, recordingCount: number, transmitters: () => Iterable<QpskTransmitter>): FleetModel {
  const constellation = pskConstellation(4);
  const pulse = rootRaisedCosine(signal.samplesPerSymbol);
  const symbolCount = Math.ceil(signal.samples / signal.samplesPerSymbol) + pulse.span;

  function burst({ name, gain, leakage }: QpskTransmitter, index: number): Float32Array {
    const random = new Random(['qpsk', signal.seed, name, index]);
    const iq = shapePulses(randomSymbols(constellation, symbolCount, random), pulse).subarray(0, 2 * signal.samples);
    applyIqImbalance(iq, { gain, phaseRad: 0 });
    addCarrierLeakage(iq, leakage);
    // The same noise power for all: scaling it to each transmitter's own power would add a fingerprint.
    addNoise(iq, powerFromDb(-signal.snrDb), random);
    return iq;
  }

  return {
    shape: [signal.samples, 2],
    recordingCount,
    burstsPerRecording: signal.bursts,
    *recordings() {
      for (const transmitter of transmitters()) {
        yield { transmitter: transmitter.name, columns: {}, burst: (index) => burst(transmitter, index) };
      }
    },
  };
}

export function qpsk8Fleet(settings: z.output<typeof qpsk8Schema>): FleetModel {
  const signal = { ...settings, samplesPerSymbol: PAPER_SAMPLES_PER_SYMBOL };
  return qpskModel(signal, PAPER_TRANSMITTERS.length, () => PAPER_TRANSMITTERS);
}

export function qpskFleet(settings: z.output<typeof qpskSchema>): FleetModel {
  function drawTransmitter(name: string): QpskTransmitter {
    const random = new Random(['qpsk', settings.seed, name, 'hardware']);
    const within = (limit: number) => random.uniform(-limit, limit);
    const gain = Math.exp(within(settings.maxGainImbalance));
    return { name, gain, leakage: { re: within(settings.maxLeakage), im: within(settings.maxLeakage) } };
  }
  return qpskModel(settings, settings.transmitters, () =>
    numberedNames('tx', settings.transmitters).map(drawTransmitter),
  );
}
