import { createHash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import * as fc from 'fast-check';
import {
  CheckpointError,
  decodeSafetensors,
  encodeSafetensors,
  serializeModel,
  trainingSchema,
  trainModel,
} from './index.js';
import { smallSpec, tones } from './testing/fixtures.js';

const onnx = await createEngine();
const CNN = smallSpec({ network: { kind: 'adsb-cnn' }, inputShape: [32, 32, 3] });
// Over 64 steps, so that an epoch takes several calls of the engine.
const LONG_EPOCHS = { spec: smallSpec(), rows: 281, batch: 2, epochs: 2 };

/** Draws a varying number of words, as real augmentations do. */
const addNoise = (batch, random) => (batch.data[random.integer(batch.data.length)] += random.normal());

function train({ spec, rows, seed = 1, dataSeed = 0, engine = onnx, ...training }, options = {}) {
  return trainModel(engine, spec, tones(spec, rows, dataSeed), {
    training: trainingSchema.parse({ learningRate: 0.003, ...training }),
    random: new Random([seed]),
    augment: addNoise,
    ...options,
  });
}

const sha256 = (bytes) => createHash('sha256').update(bytes).digest();
const outcomeOf = ({ model, curve, diverged }) => ({ weights: sha256(serializeModel(model)), curve, diverged });

/** Asks the training to stop after so many calls. Gives its checkpoint, or its result if it ends first. */
async function stopAfter(calls, job, options = {}) {
  const stop = new AbortController();
  const checkpoints = [];
  const result = await train(job, {
    ...options,
    signal: stop.signal,
    onProgress: () => --calls === 0 && stop.abort('stopped'),
    onCheckpoint: (bytes) => void checkpoints.push(bytes),
  }).catch((error) => expect(error).toBe('stopped'));
  expect(checkpoints).toHaveLength(result ? 0 : 1);
  return { result, checkpoint: checkpoints[0] };
}

test.each([
  [LONG_EPOCHS, 6],
  [{ spec: smallSpec({ jointOva: true }), rows: 20, batch: 8, epochs: 6 }, 6],
  [{ spec: CNN, rows: 67, batch: 1, epochs: 2 }, 2],
])('a training that is stopped and resumed at any calls ends with the same bits: %j', (base, numRuns) =>
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom('constant', 'one-cycle'),
      fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 4 }),
      async (seed, schedule, stops) => {
        const job = { ...base, seed, schedule };
        const epochs = [];
        const onEpoch = (record) => epochs.push(record);
        let result, checkpoint;
        for (const calls of [...stops, Infinity]) {
          if (!result) ({ result, checkpoint } = await stopAfter(calls, job, { resumeFrom: checkpoint, onEpoch }));
        }
        expect(outcomeOf(result)).toEqual(outcomeOf(await train(job)));
        expect(epochs).toEqual(result.curve);
      },
    ),
    { seed: 5, numRuns },
  ),
);

test('every periodic checkpoint leads to the same result, and progress is reported within an epoch', async () => {
  const [shares, saved] = [[], []];
  const result = await train(LONG_EPOCHS, {
    checkpointEverySeconds: 0,
    onProgress: (share) => shares.push(share),
    onCheckpoint: (bytes, share) => saved.push({ bytes, share }),
  });
  expect(shares).toEqual([64, 128, 140, 204, 268, 280].map((steps) => steps / 280));
  expect(saved.map(({ share }) => share)).toEqual(shares.slice(0, -1));
  for (const { bytes, share } of saved) {
    const resumed = [];
    const again = await train(LONG_EPOCHS, { resumeFrom: bytes, onProgress: (share) => resumed.push(share) });
    expect(outcomeOf(again)).toEqual(outcomeOf(result));
    expect(resumed).toEqual(shares.filter((later) => later > share));
  }
});

test('a stop that comes from the event loop is obeyed within the epoch', async () => {
  const stop = new AbortController();
  const shares = [];
  const training = train(LONG_EPOCHS, {
    signal: stop.signal,
    augment: () => setImmediate(() => stop.abort(new Error('terminated'))),
    onCheckpoint: (_, share) => shares.push(share),
  });
  await expect(training).rejects.toThrow('terminated');
  expect(shares).toEqual([64 / 280]);
});

test('no checkpoint is taken before it is due, or before the first step', async () => {
  const onCheckpoint = () => Promise.reject(new Error('not due'));
  expect((await train(LONG_EPOCHS, { onCheckpoint, checkpointEverySeconds: 3600 })).diverged).toBe(false);
  await expect(train(LONG_EPOCHS, { onCheckpoint, signal: AbortSignal.abort('early') })).rejects.toBe('early');
});

test('a resumed training that blows up is still judged against its untrained loss', async () => {
  const job = { spec: smallSpec({ loss: { kind: 'softmax' } }), rows: 50, batch: 16, epochs: 2, learningRate: 30 };
  const { checkpoint } = await stopAfter(1, job);
  expect(outcomeOf(await train(job, { resumeFrom: checkpoint }))).toEqual({
    ...outcomeOf(await train(job)),
    diverged: true,
  });
});

const { checkpoint } = await stopAfter(1, LONG_EPOCHS);

describe('a checkpoint is refused', () => {
  async function expectRefusal(message, job, options) {
    const onProgress = () => Promise.reject(new Error('a step was taken'));
    const error = await train({ ...LONG_EPOCHS, ...job }, { onProgress, ...options }).catch((error) => error);
    expect(error).toBeInstanceOf(CheckpointError);
    expect(error.message).toContain(message);
  }

  test('with any bit flipped, or cut short anywhere', () =>
    fc.assert(
      fc.property(fc.nat(checkpoint.length - 1), fc.nat(7), async (offset, bit) => {
        const flipped = Uint8Array.from(checkpoint);
        flipped[offset] ^= 1 << bit;
        for (const resumeFrom of [flipped, checkpoint.subarray(0, offset)])
          await expectRefusal('damaged', {}, { resumeFrom });
      }),
      { seed: 5, numRuns: 30, examples: [[0, 0]] },
    ));

  test.each([
    ['seed', { seed: 2 }, {}],
    ['bursts', { dataSeed: 1 }, {}],
    ['learning rate', { learningRate: 0.001 }, {}],
    ['length', { epochs: 3 }, {}],
    ['margin', { spec: smallSpec({ loss: { kind: 'aam', s: 3, m: 0.5 } }) }, {}],
    ['augmentation', {}, { augmentKey: 'phase' }],
    ['engine', { engine: { ...onnx, name: 'tensorflow' } }, {}],
    ['device', { engine: { ...onnx, device: 'cuda' } }, {}],
  ])('by a training with another %s', (_, job, options) =>
    expectRefusal('made with other', job, { ...options, resumeFrom: checkpoint }),
  );

  test('in a later format', () => {
    const { tensors, metadata } = decodeSafetensors(checkpoint.subarray(0, -32));
    const file = encodeSafetensors(tensors, { ...metadata, 'radioprint.checkpoint': '2' });
    return expectRefusal('format 2', {}, { resumeFrom: Buffer.concat([file, sha256(file)]) });
  });
});
