import { InputError } from '@radioprint/core';
import { z } from 'zod';
import { parseSettings } from '../settings.js';
import { adsbFleet, adsbSchema } from './adsb.js';
import type { FleetModel } from './fleet.js';
import { qpsk8Fleet, qpsk8Schema, qpskFleet, qpskSchema } from './qpsk.js';
import { wifiFleet, wifiSchema } from './wifi.js';

/** Raise this whenever any fleet's output changes, so that stored results are not reused. */
export const SIMULATION_VERSION = 1;

/** 4 GiB of float32. */
const MAX_FLEET_VALUES = 2 ** 30;
/** 4 MiB of float32. */
const BATCH_VALUES = 2 ** 20;

export const fleetSchema = z.discriminatedUnion('simulate', [qpsk8Schema, qpskSchema, adsbSchema, wifiSchema]);
export type FleetSettings = z.output<typeof fleetSchema>;

function fleetModel(settings: FleetSettings): FleetModel {
  switch (settings.simulate) {
    case 'qpsk8':
      return qpsk8Fleet(settings);
    case 'qpsk':
      return qpskFleet(settings);
    case 'adsb':
      return adsbFleet(settings);
    case 'wifi':
      return wifiFleet(settings);
  }
}

export interface FleetBatch {
  /** The bursts end to end. */
  readonly samples: Float32Array;
  /** One name per burst. */
  readonly transmitters: string[];
  /** One value per burst in each column. */
  readonly columns: Record<string, string[]>;
}

export interface Fleet {
  /** Of one burst, channels last. */
  readonly shape: number[];
  /** In the whole fleet. */
  readonly bursts: number;
  /** Simulates as it is iterated, transmitter by transmitter. Every call yields the same batches. */
  batches(): Iterable<FleetBatch>;
}

function* batchesOf(model: FleetModel, burstValues: number): Generator<FleetBatch> {
  const batchBursts = Math.max(1, Math.floor(BATCH_VALUES / burstValues));
  for (const recording of model.recordings()) {
    for (let first = 0; first < model.burstsPerRecording; first += batchBursts) {
      const length = Math.min(batchBursts, model.burstsPerRecording - first);
      const samples = new Float32Array(length * burstValues);
      for (let row = 0; row < length; row++) samples.set(recording.burst(first + row), row * burstValues);
      const repeat = (value: string) => new Array<string>(length).fill(value);
      const columns = Object.entries(recording.columns).map(([name, value]) => [name, repeat(value)] as const);
      yield { samples, transmitters: repeat(recording.transmitter), columns: Object.fromEntries(columns) };
    }
  }
}

/** Checks the settings and the size at once; computes no sample until `batches` is iterated. */
export function simulateFleet(settings: z.input<typeof fleetSchema>): Fleet {
  const model = fleetModel(parseSettings(fleetSchema, settings, 'fleet'));
  const bursts = model.recordingCount * model.burstsPerRecording;
  const burstValues = model.shape.reduce((product, size) => product * size);
  if (bursts * burstValues > MAX_FLEET_VALUES) {
    const gibibytes = (values: number) => `${Number((values / 2 ** 28).toFixed(2))} GiB`;
    throw new InputError(
      `This ${settings.simulate} fleet has ${bursts} bursts and would take ${gibibytes(bursts * burstValues)}, ` +
        `but the limit is ${gibibytes(MAX_FLEET_VALUES)}. Ask for fewer transmitters, bursts or samples.`,
    );
  }
  return { shape: model.shape, bursts, batches: () => batchesOf(model, burstValues) };
}
