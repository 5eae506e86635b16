import { Random, rowOf } from '@radioprint/core';
import { createEngine, sizeOf, type Engine } from '@radioprint/engine';
import { embedBursts, oneAtATime, releasePrograms, trainModel, type ModelSpec } from '@radioprint/models';
import { interleave, timed, versus, type Benchmark, type Contender } from './benchmark.js';
import { TUNED_MALLOC, withPython, type PythonPeer } from './python.js';
import { noise } from './step.js';

const NETWORKS = {
  cnn: { network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3] },
  resnet16: { network: { kind: 'resnet1d', width: 16 }, inputShape: [1024, 2] },
} as const;
const [SINGLES, BATCH] = [128, 1024];

/** Milliseconds a burst, for bursts that come one at a time and all at once. */
async function compare(engine: Engine, peer: PythonPeer, spec: ModelSpec) {
  const { samples } = noise(BATCH, sizeOf(spec.inputShape));
  const training = { epochs: 1, batch: 16, learningRate: 1e-4, schedule: 'constant' } as const;
  const { model } = await trainModel(engine, spec, noise(16, samples.cols), { training, random: new Random([0]) });

  async function race(rows: number, atOnce: number, ours: Contender) {
    await peer.call('prepare', { spec, rows, at_once: atOnce });
    const [tuned, stock] = ['tuned', 'stock'].map((name) => () => peer.call('pass_time', { name }));
    const times = await interleave({ ours, tuned, stock }, { rounds: 5 });
    return { ours: times.ours / rows, tuned: times.tuned / rows, stock: times.stock / rows };
  }
  return {
    1: await oneAtATime(engine, model, (embed) =>
      race(SINGLES, 1, () =>
        timed(async () => {
          for (let row = 0; row < SINGLES; row++) await embed(rowOf(samples, row));
        }),
      ),
    ),
    [BATCH]: await race(BATCH, BATCH, () => timed(() => embedBursts(engine, model, samples))),
  };
}

/** Inference on one thread. The headline is the worst of two networks at two batch sizes. */
export const embedBenchmark: Benchmark = async () => {
  const engine = await createEngine({ name: 'onnx', threads: 1 });
  const cases: { name: string; ours: number; tuned: number; stock: number }[] = [];
  async function compareAll(peer: PythonPeer): Promise<void> {
    for (const [name, shapes] of Object.entries(NETWORKS)) {
      const spec: ModelSpec = { ...shapes, loss: { kind: 'softmax' }, classes: 10, jointOva: false };
      for (const [batch, times] of Object.entries(await compare(engine, peer, spec)))
        cases.push({ name: `${name}, batch ${batch}`, ...times });
    }
  }
  await withPython('embed.py', compareAll, TUNED_MALLOC).finally(() => releasePrograms(engine));
  const [worst] = cases.toSorted((a, b) => a.tuned / a.ours - b.tuned / b.ours);
  const rows = cases.map(
    ({ name, ours, tuned, stock }) =>
      [`${name}, ours / tuned / stock`, [ours, tuned, stock].map((ms) => ms.toPrecision(3)).join(' / ')] as const,
  );
  return { ...versus(worst.ours, worst.tuned), details: { worst: worst.name, ...Object.fromEntries(rows) } };
};
