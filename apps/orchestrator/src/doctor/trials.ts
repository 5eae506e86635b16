import { createMatrix, Random, rowOf, selectRows } from '@radioprint/core';
import { sizeOf, type Engine } from '@radioprint/engine';
import { embedBursts, lossSchema, networkSchema, trainModel } from '@radioprint/models';
import type { Trial } from './probe.js';

const STEPS = 20;
/** The first steps also pay for compiling. */
const WARM_UP_STEPS = 3;
const CLASSES = 8;
const EMBEDDED_BURSTS = 8;

const WORKLOADS = [
  { network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3], batch: 128, learningRate: 1e-4 },
  { network: { kind: 'resnet1d', width: 16 }, inputShape: [1024, 2], batch: 100, learningRate: 1e-4 },
];

/** A tone in noise, at a frequency for each class: something to learn, the same on every machine. */
function tones(bursts: number, length: number) {
  const random = new Random(['doctor', 'bursts']);
  const samples = createMatrix(bursts, length);
  const labels = Int32Array.from({ length: bursts }, (_, row) => row % CLASSES);
  labels.forEach((label, row) => {
    const burst = rowOf(samples, row);
    for (let i = 0; i < length; i++) burst[i] = Math.sin(0.1 * (label + 1) * i) + random.normal();
  });
  return { samples, labels };
}

/** Trains each network on one batch, so that an epoch is one step and the curve has every step's loss. */
export async function runTrials(engine: Engine, onStep: () => void): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const { network, inputShape, batch, learningRate } of WORKLOADS) {
    const loss = lossSchema.parse({ kind: 'aam' });
    const spec = { network: networkSchema.parse(network), loss, inputShape, classes: CLASSES, jointOva: false };
    const data = tones(batch, sizeOf(inputShape));
    const ends: number[] = [];
    const { model, curve, diverged } = await trainModel(engine, spec, data, {
      training: { epochs: STEPS, batch, learningRate, schedule: 'constant' },
      random: new Random(['doctor']),
      onEpoch() {
        ends.push(performance.now());
        onStep();
      },
    });
    if (diverged) throw new Error(`${network.kind} diverged at step ${curve.length + 1}.`);

    const { features } = await embedBursts(engine, model, selectRows(data.samples, [...Array(EMBEDDED_BURSTS).keys()]));
    const durations = ends.slice(WARM_UP_STEPS).map((end, i) => end - ends[WARM_UP_STEPS + i - 1]);
    trials.push({
      network: network.kind,
      losses: curve.map((epoch) => epoch.loss),
      features: Array.from(features.data),
      stepMs: durations.sort((a, b) => a - b)[durations.length >> 1],
    });
  }
  return trials;
}
