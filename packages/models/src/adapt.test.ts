import { beforeAll, describe, expect, test } from '@jest/globals';
import { Random, rowOf, selectRows } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import { dclass, disc, ova } from './losses/blocks.js';
import {
  addOutputs,
  deserializeModel,
  embedBursts,
  maskOutputs,
  modelCost,
  retrainHead,
  serializeModel,
  trainModel,
  withoutHead,
} from './index.js';

const SAMPLES = 16;
const specOf = (kind, classes, layout = 'channels') => ({
  network: { kind: 'residual', layout },
  loss: { kind },
  inputShape: [SAMPLES, 2],
  classes,
  jointOva: false,
});
const options = { training: { epochs: 12, batch: 32, learningRate: 0.003 }, random: new Random([1]) };

/** Transmitter t sends a tone of its own. `labelOf` gives each transmitter's label. */
function tones(labelOf, each = 48, seed = 0) {
  const random = new Random([seed]);
  const senders = Array.from({ length: labelOf.length * each }, (_, row) => row % labelOf.length);
  const data = Float32Array.from({ length: senders.length * 2 * SAMPLES }, (_, i) => {
    const sender = senders[Math.floor(i / (2 * SAMPLES))];
    return Math.cos(0.5 * (sender + 1) * ((i >> 1) % SAMPLES) - (i % 2) * 1.57) + 0.1 * random.normal();
  });
  return {
    samples: { data, rows: senders.length, cols: 2 * SAMPLES },
    labels: Int32Array.from(senders, (sender) => labelOf[sender]),
  };
}

let engine;
beforeAll(async () => (engine = await createEngine({ name: 'onnx', threads: 1 })));

/** For a fresh burst of each of five transmitters: the best output, or -1 if none is above 0. */
async function decisions(model) {
  const { logits } = await embedBursts(engine, model, tones([0, 1, 2, 3, 4], 1, 9).samples);
  return [0, 1, 2, 3, 4].map((row) => {
    const values = rowOf(logits, row);
    return Math.max(...values) > 0 ? values.indexOf(Math.max(...values)) : -1;
  });
}

const extractorOf = ({ weights }) =>
  Object.fromEntries(Object.entries(weights).filter(([name]) => !/^(head|added)\./.test(name)));

test('the extractor has the sizes of Hanna et al., and each OvA transmitter a whole block', () => {
  const cost = (kind, classes, layout) => modelCost({ ...specOf(kind, classes, layout), inputShape: [256, 2] });
  expect([cost('disc', 2, 'image').featureSize, cost('disc', 2, 'channels').featureSize]).toEqual([2048, 1024]);
  const block = 2048 * 80 + 80 + 80 + 1;
  expect(cost('ova', 7, 'image').parameters - cost('disc', 7, 'image').parameters).toBe(6 * block);
});

test('each loss is its definition, with classes in balance', async () => {
  const [logits, counts] = [
    [2, -1],
    [10, 30, 60],
  ];
  const softplus = (x) => Math.log1p(Math.exp(x));
  const normaliser = Math.log(Math.exp(2) + Math.exp(-1) + 1);
  for (const [loss, expected] of [
    [disc(), [(100 / 80) * softplus(-2), (100 / 80) * softplus(-2), (100 / 120) * softplus(2)]],
    [dclass(), [(100 / 30) * (normaliser - 2), (100 / 90) * (normaliser + 1), (100 / 180) * normaliser]],
    [ova(), [9 * softplus(-2) + softplus(-1), softplus(2) + (7 / 3) * softplus(1), softplus(2) + softplus(-1)]],
  ]) {
    const { classWeights, perBurst } = loss.withOutliers;
    const targets = classWeights(counts).flatMap((weight, k) => [0, 1, 2].map((column) => (column === k ? weight : 0)));
    const program = await engine.compile({
      state: {},
      inputs: { logits: { shape: [3, 2] }, targets: { shape: [3, 3] } },
      step: (tf, _, inputs) => ({ outputs: { losses: perBurst(tf, inputs.logits, inputs.targets) } }),
    });
    const inputs = { logits: Float32Array.from([logits, logits, logits].flat()), targets: Float32Array.from(targets) };
    const { losses } = await program.run(inputs, 1);
    expected.forEach((value, row) => expect(losses[row]).toBeCloseTo(value, 4));
    await program.dispose();
  }
});

describe.each([
  ['dclass', 'image'],
  ['ova', 'channels'],
])('%s on the %s layout', (kind, layout) => {
  let model;
  // Transmitters 0 to 2 are authorized, and 3 is a known outlier. 4 comes later.
  beforeAll(async () => ({ model } = await trainModel(engine, specOf(kind, 3, layout), tones([0, 1, 2, 3]), options)));

  test('gains an output and loses one, with every old weight as it was', async () => {
    expect((await decisions(model)).slice(0, 4)).toEqual([0, 1, 2, -1]);
    const { model: larger, curve } = await addOutputs(engine, model, 1, tones([1, 1, 1, 1, 0]), options);
    expect(curve.at(-1).accuracy).toBeGreaterThan(0.9);
    expect(larger.weights).toMatchObject(model.weights);
    const { logits } = await embedBursts(engine, larger, tones([0, 1, 2, 3, 4], 1, 9).samples);
    expect([0, 1, 2, 3, 4].map((row) => rowOf(logits, row)[3] > 0)).toEqual([false, false, false, false, true]);

    const smaller = deserializeModel(serializeModel(maskOutputs(larger, 1)));
    expect((await decisions(smaller)).slice(0, 4)).toEqual([-1, 0, 1, -1]);
    expect(() => maskOutputs(model, 3)).toThrow('At least one must stay');
    await expect(addOutputs(engine, larger, 1, tones([1, 0]), options)).rejects.toThrow('second head already');
  });

  test('no output accepts a burst that a masked one claims more strongly', async () => {
    const random = new Random([5]);
    const samples = { data: new Float32Array(200 * 32).map(() => 3 * random.normal()), rows: 200, cols: 32 };
    const [whole, masked] = [model, maskOutputs(model, 1)];
    const [before, after] = [await embedBursts(engine, whole, samples), await embedBursts(engine, masked, samples)];
    for (let row = 0; row < samples.rows; row++) {
      const [dropped, ...kept] = rowOf(before.logits, row);
      rowOf(after.logits, row).forEach((logit, k) =>
        kept[k] > dropped ? expect(logit).toBeCloseTo(kept[k], 4) : expect(logit).toBeLessThanOrEqual(0),
      );
    }
  });

  test('keeps its features without its head', async () => {
    const samples = selectRows(tones([0, 1]).samples, [0, 1]);
    const bare = await embedBursts(engine, withoutHead(model, 5), samples);
    expect(bare.features).toEqual((await embedBursts(engine, model, samples)).features);
    expect([bare.logits.cols, bare.logits.data.every((logit) => logit === 0)]).toEqual([5, true]);
  });
});

test("Disc's block is retrained on an extractor that stays as it was", async () => {
  const { model } = await trainModel(engine, specOf('disc', 2), tones([0, 1, 2, 2]), options);
  expect((await decisions(model)).slice(0, 4)).toEqual([0, 0, -1, -1]);
  const { model: changed } = await retrainHead(engine, model, 2, tones([2, 0, 2, 2, 1]), options);
  expect(await decisions(changed)).toEqual([-1, 0, -1, -1, 0]);
  expect(extractorOf(changed)).toEqual(extractorOf(model));
  expect(() => maskOutputs(model, 1)).toThrow('Only the losses dclass and ova');
});
