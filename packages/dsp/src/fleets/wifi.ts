import { Random } from '@radioprint/core';
import { z } from 'zod';
import { applyMultipath, drawMultipath, driftMultipath } from '../channels/multipath.js';
import { addNoise } from '../channels/noise.js';
import { applyReceiver, type Receiver } from '../channels/receiver.js';
import { applyAmplifier } from '../impairments/amplifier.js';
import { addPhaseNoise, shiftFrequency } from '../impairments/oscillator.js';
import { addCarrierLeakage, applyIqImbalance } from '../impairments/quadrature.js';
import { applyTurnOn } from '../impairments/turn-on.js';
import { amplify, amplitudeFromDb, meanPower, powerFromDb, radians } from '../iq.js';
import { wifiPreamble } from '../modulators/wifi-preamble.js';
import { retime } from '../transforms/resample.js';
import {
  burstsField,
  converterFor,
  count,
  drawFrom,
  numberedNames,
  seedField,
  snrField,
  transmittersField,
  type Drawn,
  type FleetModel,
  type Recording,
} from './fleet.js';

export const wifiSchema = z
  .strictObject({
    simulate: z.literal('wifi'),
    transmitters: transmittersField(80),
    days: count(1, 1000, 'Days, named day1, day2, ... in the column `day`.'),
    receivers: count(1, 1000, 'Receivers, named rx1, rx2, ... in the column `receiver`.'),
    bursts: burstsField(200, 'transmitter, day and receiver'),
    samples: count(256, 400, 'Complex samples per burst. The whole preamble is 400.'),
    snrDb: snrField(25, 'Signal power over noise power, per sample.'),
    seed: seedField,
  })
  .describe('802.11g radios: the start of the preamble, at 25 MS/s on channel 11, as in the WiSig dataset.');
type WifiSettings = z.output<typeof wifiSchema>;

const SAMPLE_RATE = 25e6;
const CARRIER_HZ = 2462e6;
const cyclesPerSample = (ppm: number) => (ppm * 1e-6 * CARRIER_HZ) / SAMPLE_RATE;

// Each value is uniform in its range. docs/simulation.md gives the source of each; none is tuned on a classifier.
const TRANSMITTER = {
  crystalPpm: [-20, 20],
  gainDb: [-0.5, 0.5],
  skewDegrees: [-3, 3],
  leakageDb: [-45, -25],
  leakageDegrees: [-180, 180],
  backOffDb: [6, 12],
  smoothness: [2, 3],
  amToPmDegrees: [-5, 5],
  initialGain: [0.5, 1],
  pullHz: [-20e3, 20e3],
  settlingUs: [0.1, 0.8],
  linewidthHz: [10, 100],
} as const;
const RECEIVER = {
  crystalPpm: [-2.5, 2.5],
  gainDb: [-0.1, 0.1],
  skewDegrees: [-1, 1],
  leakageDb: [-55, -40],
  leakageDegrees: [-180, 180],
} as const;
const DAY = { crystalPpm: [-0.5, 0.5] } as const;
const PACKET = { crystalPpm: [-0.05, 0.05], delaySamples: [-0.5, 0.5], phaseDegrees: [-180, 180] } as const;

const FILTER_RIPPLE = { echoes: 2, echoDb: -28, decayDb: 3 };
const ROOM = { echoes: 5, echoDb: -10, decayDb: 3.5 };
const ROOM_CORRELATION = { day: 0.9, packet: 0.999 };

function quadratureErrors(radio: Drawn<typeof RECEIVER>) {
  const [size, angle] = [amplitudeFromDb(radio.leakageDb), radians(radio.leakageDegrees)];
  return {
    imbalance: { gain: amplitudeFromDb(radio.gainDb), phaseRad: radians(radio.skewDegrees) },
    leakage: { re: size * Math.cos(angle), im: size * Math.sin(angle) },
  };
}

/** The preamble with every impairment that is the same in each packet. */
function emit(preamble: Float32Array, radio: Drawn<typeof TRANSMITTER>, random: Random): Float32Array {
  const iq = preamble.slice();
  const { imbalance, leakage } = quadratureErrors(radio);
  applyMultipath(iq, drawMultipath(FILTER_RIPPLE, random));
  applyIqImbalance(iq, imbalance);
  addCarrierLeakage(iq, leakage);
  applyAmplifier(iq, {
    saturation: amplitudeFromDb(radio.backOffDb),
    smoothness: radio.smoothness,
    phaseRad: radians(radio.amToPmDegrees),
  });
  applyTurnOn(iq, {
    settlingSamples: radio.settlingUs * 1e-6 * SAMPLE_RATE,
    initialGain: radio.initialGain,
    initialFrequency: radio.pullHz / SAMPLE_RATE,
  });
  return iq;
}

function drawReceiver(snrDb: number, random: Random): Receiver {
  const radio = drawFrom(RECEIVER, random);
  const { imbalance, leakage } = quadratureErrors(radio);
  return {
    frequencyOffset: cyclesPerSample(radio.crystalPpm),
    imbalance,
    response: drawMultipath(FILTER_RIPPLE, random),
    dcOffset: leakage,
    converter: converterFor(snrDb),
  };
}

function* recordingsOf(transmitter: string, preamble: Float32Array, settings: WifiSettings): Generator<Recording> {
  const { samples, seed, snrDb } = settings;
  const own = new Random(['wifi', seed, transmitter]);
  const radio = drawFrom(TRANSMITTER, own);
  const emitted = emit(preamble, radio, own);

  for (const receiver of numberedNames('rx', settings.receivers)) {
    const frontEnd = drawReceiver(snrDb, new Random(['wifi', seed, receiver]));
    const link = own.derive(receiver);
    let room = drawMultipath(ROOM, link);
    for (const day of numberedNames('day', settings.days)) {
      const roomToday = (room = driftMultipath(room, ROOM, ROOM_CORRELATION.day, link));
      const ppmToday = radio.crystalPpm + drawFrom(DAY, own.derive(day)).crystalPpm;
      const burst = (index: number) => {
        const random = link.derive(day, index);
        const packet = drawFrom(PACKET, random);
        // One crystal drives both the carrier and the sample clock.
        const clockPpm = ppmToday + packet.crystalPpm;
        const iq = retime(emitted, { delay: packet.delaySamples, clockPpm }).subarray(0, 2 * samples);
        addPhaseNoise(iq, radio.linewidthHz / SAMPLE_RATE, random);
        shiftFrequency(iq, cyclesPerSample(clockPpm), radians(packet.phaseDegrees));
        applyMultipath(iq, driftMultipath(roomToday, ROOM, ROOM_CORRELATION.packet, random));
        // Gain control: received power says where a radio is, not which it is.
        amplify(iq, 1 / Math.sqrt(meanPower(iq)));
        addNoise(iq, powerFromDb(-snrDb), random);
        applyReceiver(iq, frontEnd);
        return iq;
      };
      yield { transmitter, columns: { day, receiver }, burst };
    }
  }
}

export function wifiFleet(settings: WifiSettings): FleetModel {
  return {
    shape: [settings.samples, 2],
    recordingCount: settings.transmitters * settings.days * settings.receivers,
    burstsPerRecording: settings.bursts,
    *recordings() {
      const preamble = wifiPreamble(SAMPLE_RATE);
      for (const transmitter of numberedNames('tx', settings.transmitters)) {
        yield* recordingsOf(transmitter, preamble, settings);
      }
    },
  };
}
