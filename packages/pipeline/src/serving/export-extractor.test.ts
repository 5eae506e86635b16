import { expect, test } from '@jest/globals';
import { Random } from '@radioprint/core';
import { normalizeBursts } from '@radioprint/dsp';
import { createEngine } from '@radioprint/engine';
import { embedBursts, holdEmbedder, lossSchema, trainModel } from '@radioprint/models';
import ort from 'onnxruntime-node';
import { exportExtractor } from './export-extractor.js';

const random = new Random(['export']);
const burstsOf = (rows, cols) => ({
  data: Float32Array.from({ length: rows * cols }, () => random.uniform(-3, 3)),
  rows,
  cols,
});

test.each([
  [{ kind: 'resnet1d', width: 4 }, 'aam', [92, 2], 'unit-power', true],
  [{ kind: 'phase-free' }, 'softmax', [40, 2], 'peak', false],
  [{ kind: 'adsb-cnn' }, 'subcenter', [32, 32, 3], 'none', false],
])('%j gives the same embedding exported, held or not', async (network, kind, inputShape, normalize, jointOva) => {
  const engine = await createEngine();
  const cols = inputShape.reduce((size, length) => size * length);
  const spec = { network, loss: lossSchema.parse({ kind }), inputShape, classes: 2, jointOva };
  const data = { samples: burstsOf(4, cols), labels: Int32Array.of(0, 1, 0, 1) };
  const { model } = await trainModel(engine, spec, data, { training: { epochs: 2 }, random });
  const session = await ort.InferenceSession.create(await exportExtractor({ model, input: { normalize } }));
  const held = await holdEmbedder(engine, model);

  await Promise.all(
    [1, 35].map(async (rows) => {
      const bursts = burstsOf(rows, cols);
      const outputs = await session.run({
        bursts: new ort.Tensor(bursts.data.slice().fill(0, 0, cols), [rows, ...inputShape]),
      });
      normalizeBursts(bursts, normalize);
      const [expected, fromHeld] = await Promise.all([embedBursts(engine, model, bursts), held.embed(bursts)]);
      expect(fromHeld).toEqual(expected);
      expect(Object.keys(outputs).sort()).toEqual(Object.keys(expected).sort());
      for (const [name, matrix] of Object.entries(expected)) {
        expect(outputs[name].dims).toEqual([rows, matrix.cols]);
        const errors = matrix.data.map((value, i) => Math.abs(value - outputs[name].data[i]));
        expect(errors.subarray(0, matrix.cols).every(Number.isNaN)).toBe(true);
        expect(Math.max(...errors.subarray(matrix.cols))).toBeLessThan(1e-4);
      }
    }),
  );
  await Promise.all([held.dispose(), session.release()]);
});
