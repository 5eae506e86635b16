import { Random } from '@radioprint/core';
import { z } from 'zod';
import { ADSB_BURST_SAMPLES, ADSB_MASKS, ADSB_SAMPLE_RATE, adsbBurst } from '../adsb/burst.js';
import { extendedSquitter } from '../adsb/frame.js';
import { ADSB_TENSOR_SHAPE, adsbTensor } from '../adsb/tensor.js';
import { addNoise } from '../channels/noise.js';
import { quantize } from '../channels/receiver.js';
import { applyAmplifier } from '../impairments/amplifier.js';
import { addPhaseNoise, shiftFrequency } from '../impairments/oscillator.js';
import { applyTurnOn } from '../impairments/turn-on.js';
import { amplify, amplitudeFromDb, peakPower, powerFromDb, radians } from '../iq.js';
import { modulateModeS } from '../modulators/mode-s.js';
import {
  burstsField,
  converterFor,
  drawFrom,
  numberedNames,
  seedField,
  snrField,
  transmittersField,
  type Drawn,
  type FleetModel,
} from './fleet.js';

export const adsbSchema = z
  .strictObject({
    simulate: z.literal('adsb'),
    transmitters: transmittersField(107),
    bursts: burstsField(400),
    snrDb: snrField(25, 'Peak pulse power over noise power, per sample. Each message is within 5 dB of this.'),
    representation: z
      .enum(['tensor', 'iq'])
      .default('tensor')
      .describe("The paper's 32×32×3 tensor, or 1024 I/Q points."),
    mask: z.enum(ADSB_MASKS).default('address').describe('What is blanked, so that no network can read the address.'),
    seed: seedField,
  })
  .describe('Mode S transponders that send ADS-B messages, received at 10 MS/s.');

// Each value is uniform in its range. docs/simulation.md gives the source of each; none is tuned on a classifier.
const TRANSPONDER = {
  carrierHz: [-100e3, 100e3],
  clockPpm: [-50, 50],
  riseUs: [0.05, 0.1],
  fallUs: [0.05, 0.2],
  widthErrorUs: [-0.03, 0.03],
  sagDb: [0, 2],
  pullHz: [-20e3, 20e3],
  settlingUs: [20, 100],
  saturation: [1, 2],
  amToPmDegrees: [-15, 15],
  linewidthHz: [10, 100],
} as const;

const MESSAGE = {
  levelDb: [-5, 5],
  dopplerHz: [-900, 900],
  wanderHz: [-1000, 1000],
  delaySamples: [-0.5, 0.5],
  phaseDegrees: [-180, 180],
} as const;

const AMPLIFIER_SMOOTHNESS = 2;

function simulateMessage(
  transponder: Drawn<typeof TRANSPONDER>,
  address: number,
  snrDb: number,
  random: Random,
): Float32Array {
  // A real payload holds a callsign or a position, which a network could learn in place of the hardware.
  const payload = Array.from({ length: 7 }, () => random.integer(256));
  const message = drawFrom(MESSAGE, random);
  const iq = modulateModeS(extendedSquitter(address, payload), {
    ...transponder,
    sampleRate: ADSB_SAMPLE_RATE,
    samples: ADSB_BURST_SAMPLES,
    delay: message.delaySamples,
  });
  applyAmplifier(iq, {
    saturation: transponder.saturation,
    smoothness: AMPLIFIER_SMOOTHNESS,
    phaseRad: radians(transponder.amToPmDegrees),
  });
  applyTurnOn(iq, {
    settlingSamples: transponder.settlingUs * 1e-6 * ADSB_SAMPLE_RATE,
    initialGain: amplitudeFromDb(transponder.sagDb),
    initialFrequency: transponder.pullHz / ADSB_SAMPLE_RATE,
  });
  addPhaseNoise(iq, transponder.linewidthHz / ADSB_SAMPLE_RATE, random);
  const offsetHz = transponder.carrierHz + message.dopplerHz + message.wanderHz;
  shiftFrequency(iq, offsetHz / ADSB_SAMPLE_RATE, radians(message.phaseDegrees));
  // Range sets a real message's level, so the amplifier's own gain must not show through as a fingerprint.
  amplify(iq, amplitudeFromDb(message.levelDb) / Math.sqrt(peakPower(iq)));
  addNoise(iq, powerFromDb(-snrDb), random);
  quantize(iq, converterFor(snrDb));
  return iq;
}

export function adsbFleet(settings: z.output<typeof adsbSchema>): FleetModel {
  const { mask, representation, seed, snrDb } = settings;
  return {
    shape: representation === 'tensor' ? [...ADSB_TENSOR_SHAPE] : [ADSB_BURST_SAMPLES, 2],
    recordingCount: settings.transmitters,
    burstsPerRecording: settings.bursts,
    *recordings() {
      for (const transmitter of numberedNames('tx', settings.transmitters)) {
        const random = new Random(['adsb', seed, transmitter]);
        const address = random.integer(2 ** 24);
        const transponder = drawFrom(TRANSPONDER, random);
        const burst = (index: number) => {
          const message = simulateMessage(transponder, address, snrDb, random.derive(index));
          const masked = adsbBurst(message, { sampleRate: ADSB_SAMPLE_RATE, mask });
          return representation === 'tensor' ? adsbTensor(masked) : masked;
        };
        yield { transmitter, columns: {}, burst };
      }
    },
  };
}
