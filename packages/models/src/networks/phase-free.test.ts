import { afterAll, expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import * as fc from 'fast-check';
import { embedBursts, releasePrograms, trainingSchema, trainModel } from '../index.js';
import { meanOverSegments } from '../layers/basic.js';
import { blank, fade } from '../layers/disturbances.js';
import { largestError, smallSpec, tones } from '../testing/fixtures.js';

const engine = await createEngine();
afterAll(() => releasePrograms(engine));

const spec = smallSpec({ network: { kind: 'phase-free' }, loss: { kind: 'softmax' } });
const training = trainingSchema.parse({ epochs: 1, minSteps: 80, batch: 32, learningRate: 0.005 });
const { model, curve } = await trainModel(engine, spec, tones(spec, 100), { training, random: new Random([1]) });
const fresh = tones(spec, 30, 1);

/** One layer on a batch. With `bytes` it is in training, and they are its mask. */
async function applyLayer(factory, shape, values, bytes?) {
  const program = await engine.compile({
    state: {},
    inputs: { x: { shape }, bytes: { shape: [bytes?.length ?? 1], dtype: 'int32' } },
    step(tf, _, inputs) {
      const pass = { tf, weights: {}, training: bytes && { masks: { mask: inputs.bytes } } };
      return { outputs: { y: factory(shape.slice(1)).apply(pass, inputs.x) } };
    },
  });
  const { y } = await program.run({ x: Float32Array.from(values), bytes: bytes ?? new Int32Array(1) }, 1);
  await program.dispose();
  return Array.from(y);
}

test('it trains for at least minSteps, and names bursts that it has not seen', async () => {
  expect(curve).toHaveLength(27);
  const { logits } = await embedBursts(engine, model, fresh.samples);
  const rows = Array.from(fresh.labels, (_, row) => [...logits.data.subarray(3 * row, 3 * row + 3)]);
  expect(rows.map((row) => row.indexOf(Math.max(...row)))).toEqual([...fresh.labels]);
});

test('the carrier phase leaves its features unchanged', async () => {
  const { features } = await embedBursts(engine, model, fresh.samples);
  await fc.assert(
    fc.property(fc.double({ min: 0.5, max: 5, noNaN: true }), async (angle) => {
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const data = fresh.samples.data.map((value, i, iq) => cos * value + (i % 2 ? sin * iq[i - 1] : -sin * iq[i + 1]));
      const turned = (await embedBursts(engine, model, { ...fresh.samples, data })).features.data;
      expect(largestError(turned, features.data)).toBeLessThan(1e-3);
    }),
    { seed: 1, numRuns: 5 },
  );
});

test('auto is phase-free where frequency tells transmitters apart, and a ResNet where only leakage does', async () => {
  const auto = { ...spec, network: { kind: 'auto' } };
  const brief = { training: trainingSchema.parse({ epochs: 1, batch: 32 }), random: new Random([1]) };
  const chosenFor = async (data) => (await trainModel(engine, auto, data, brief)).model.spec.network.kind;
  const leaky = tones(spec, 96);
  const noise = new Random([3]);
  leaky.samples.data.forEach((_, i, iq) => (iq[i] = noise.normal() + 0.1 * leaky.labels[Math.floor(i / 66)]));
  expect([await chosenFor(tones(spec, 96)), await chosenFor(leaky)]).toEqual(['phase-free', 'resnet1d']);
});

test('segments share a column on their border', async () => {
  expect(largestError(await applyLayer(meanOverSegments(2), [1, 1, 3, 1], [3, 6, 12]), [4, 10])).toBeLessThan(1e-5);
});

const [BURSTS, SAMPLES] = [1000, 50];
const ones = new Float32Array(BURSTS * SAMPLES).fill(1);
const random = new Random([2]);
const bytes = (count) => new Int32Array(BURSTS * count).map(() => random.integer(256));

test('a fade has the deviation that it is given', async () => {
  const gains = await applyLayer(fade('mask', 2), [BURSTS, SAMPLES, 1], ones, bytes(6));
  const variance = gains.reduce((sum, gain) => sum + (20 * Math.log10(gain)) ** 2, 0) / gains.length;
  expect(Math.sqrt(variance)).toBeCloseTo(2, 1);
});

test('a blank is one stretch, no longer than it is allowed', async () => {
  const gains = await applyLayer(blank('mask', 0.4), [BURSTS, SAMPLES, 1], ones, bytes(2));
  const bursts = Array.from({ length: BURSTS }, (_, row) => gains.slice(row * SAMPLES, (row + 1) * SAMPLES).join(''));
  expect(bursts.filter((burst) => !/^1*0{0,20}1*$/.test(burst))).toEqual([]);
  expect(bursts.filter((burst) => burst.includes('0')).length / BURSTS).toBeCloseTo(0.68, 1);
});
