import { describe, expect, test } from '@jest/globals';
import { createEngine, mapValues, type ProgramDefinition } from '@radioprint/engine';
import * as tf from '@tensorflow/tfjs-core';
import { largestError, readFixture } from '../testing/fixtures.js';
import { FLOAT64 } from '../testing/float64-backend.js';
import { lossFor, lossSchema } from './index.js';
import { crossEntropy, oneVsAllLoss } from './loss.js';

const oracle = readFixture('aam-loss.json');
const targets = oracle.labels.map((label) => [0, 1, 2].map((k) => Number(k === label)));
const engine = await createEngine();

type Inputs = Record<string, number[][]>;
type Step = (tf, inputs) => Record<string, tf.Tensor>;

async function onOnnx(step: Step, inputs: Inputs) {
  const definition: ProgramDefinition = {
    state: {},
    inputs: mapValues(inputs, (rows) => ({ shape: [rows.length, rows[0].length] })),
    step: (tf, _, inputs) => ({ outputs: step(tf, inputs) }),
  };
  const program = await engine.compile(definition);
  return program.run(mapValues(inputs, (rows) => Float32Array.from(rows.flat()))).finally(() => program.dispose());
}

/** The oracle's inputs and settings are all exact in float32, so passing them through `tf.tensor` loses nothing. */
async function inFloat64(step: Step, inputs: Inputs) {
  await tf.setBackend(FLOAT64);
  const outputs = step(
    tf,
    mapValues(inputs, (rows) => tf.tensor(rows)),
  );
  return mapValues(outputs, (tensor) => tensor.dataSync());
}

const angularStep =
  ({ kind, s, m }): Step =>
  (tf, { features, weights, targets }) => {
    const loss = lossFor(lossSchema.parse(kind === 'aam' ? { kind, s, m } : { kind, s }));
    const head = loss.head(weights.shape[0])([features.shape[1]]);
    const logitsOf = (features, weights) => {
      const logits = head.apply({ tf, weights: { 'head.weight': weights } }, features);
      return loss.withMargin?.(tf, logits, targets) ?? logits;
    };
    const { value, grads } = tf.valueAndGrads((...args) => tf.mean(crossEntropy(tf, logitsOf(...args), targets)))([
      features,
      weights,
    ]);
    const logits = logitsOf(features, weights);
    return {
      logits,
      sample_losses: crossEntropy(tf, logits, targets),
      loss: value,
      grad_features: grads[0],
      grad_weights: grads[1],
    };
  };

describe.each([
  ['in float64', inFloat64, 1e-9],
  ['on the onnx engine', onOnnx, 2e-5],
])("the losses match the output of Huang et al.'s code %s", (_, run, tolerance) => {
  test.each(oracle.cases)('$kind, s = $s, m = $m', async (expected) => {
    const actual = await run(angularStep(expected), { features: oracle.features, weights: oracle.weights, targets });
    expect(Object.keys(actual)).toHaveLength(5);
    for (const name in actual) expect(largestError(actual[name], [expected[name]].flat(2))).toBeLessThan(tolerance);
  });
});

const ovaStep: Step = (tf, { logits, targets }) =>
  tf.valueAndGrad((logits) => oneVsAllLoss(tf, logits, targets))(logits);

test("the one-vs-all loss matches the output of Huang et al.'s code", async () => {
  const { value, grad } = await onOnnx(ovaStep, { logits: oracle.ova.logits, targets });
  expect(largestError([...value, ...grad], [oracle.ova.loss, ...oracle.ova.grad_logits.flat()])).toBeLessThan(1e-5);
});

test('the one-vs-all loss does not overflow on large logits', async () => {
  const { value, grad } = await onOnnx(ovaStep, { logits: [[500, -500, 500]], targets: [[1, 1, 0]] });
  expect(largestError([...value, ...grad], [1000, 0, -1, 1])).toBe(0);
});

test('the margin has finite gradients at θ = 0, at θ = π and for a zero feature vector', async () => {
  const inputs = {
    features: [
      [2, 0],
      [-2, 0],
      [0, 0],
    ],
    weights: [
      [1, 0],
      [0, 1],
    ],
    targets: [
      [1, 0],
      [1, 0],
      [1, 0],
    ],
  };
  const outputs = await onOnnx(angularStep({ kind: 'aam', s: 30, m: 0.5 }), inputs);
  expect(
    Object.values(outputs)
      .flatMap((array) => [...array])
      .filter((value) => !Number.isFinite(value)),
  ).toEqual([]);
});
