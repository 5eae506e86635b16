import { join } from 'node:path';
import { openDataset, writeDataset, type Dataset } from '@radioprint/datasets';
import { simulateFleet } from '@radioprint/dsp';
import { createEngine } from '@radioprint/engine';
import { embedSplit, evaluateChange, trainExtractor } from '@radioprint/pipeline';
import { drawSplit, expandGrid, trainingRecipe } from '@radioprint/study';
import { median, versus, type Benchmark } from './benchmark.js';
import { withFolder } from './folder.js';

const FLEET = { simulate: 'wifi', transmitters: 60, days: 4, bursts: 25 } as const;
const REPEATS = 3;

/** Each repeat's seconds and accuracy, by method. The methods take turns, from one trained network. */
async function addFive(dataset: Dataset, layout: string) {
  const { cells } = expandGrid({
    dataset: FLEET,
    input: { normalize: 'unit-power' },
    split: { authorized: 10, knownOutliers: 15, unknown: 30, added: 5, train: 0.7 },
    network: { kind: 'residual', layout },
    training: { epochs: 10, batch: 64, learningRate: 0.001 },
    augment: [{ kind: 'phase' }, { kind: 'noise', snrDb: 20 }],
    loss: 'ova',
    variants: {
      lsh: { detector: 'lsh' },
      blocks: { detector: 'head' },
      retrained: { detector: 'head', adaptation: 'retrain' },
    },
  });
  const engine = await createEngine({ name: 'onnx', threads: 1 });
  const results = new Map<string, { seconds: number; accuracy: number }[]>();
  const [{ settings: shared }] = cells;
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const split = drawSplit(dataset, shared.split, shared.seed, repeat);
    const { model } = await trainExtractor(engine, dataset, split, trainingRecipe(shared), repeat);
    const embeddings = await embedSplit(engine, model, dataset, split.before!, shared.input);
    for (const { variant, settings } of cells) {
      const { metrics } = (await evaluateChange({ engine, dataset, settings, repeat, split }, model, embeddings))!;
      const result = { seconds: metrics.adaptationSeconds.value!, accuracy: metrics.accuracy.value! };
      results.getOrInsert(variant!, []).push(result);
    }
  }
  return results;
}

/** Five transmitters join ten: LSH with its feature extraction, beside 10 epochs of the whole OvA network. */
export const enrolBenchmark =
  (layout: 'image' | 'channels'): Benchmark =>
  () =>
    withFolder(async (folder) => {
      await writeDataset(simulateFleet(FLEET), join(folder, 'fleet'));
      const dataset = openDataset(join(folder, 'fleet'));
      const results = await addFive(dataset, layout).finally(() => dataset.close());
      const seconds = (method: string) => median(results.get(method)!.map((result) => result.seconds));
      const accuracy = (method: string) => results.get(method)!.reduce((sum, run) => sum + run.accuracy, 0) / REPEATS;
      return {
        ...versus(seconds('lsh'), seconds('retrained'), 's'),
        details: {
          peer: 'retraining OvA, on simulated Wi-Fi',
          'new OvA blocks, s': seconds('blocks'),
          'speed-up over those': seconds('blocks') / seconds('lsh'),
          accuracy: accuracy('lsh'),
          'accuracy of new blocks': accuracy('blocks'),
          'accuracy retrained': accuracy('retrained'),
        },
      };
    });
