import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import * as fc from 'fast-check';
import { describeWith } from '../../../testing/requirements.js';
import { architectureOf } from './architecture.js';
import { decodeSafetensors, deserializeModel, encodeSafetensors, serializeModel } from './index.js';
import { smallSpec } from './testing/fixtures.js';
import { initialWeights } from './weights.js';

const spec = smallSpec({ jointOva: true });
const { parameters, statistics } = architectureOf(spec);
const model = { spec, weights: initialWeights([...parameters, ...statistics], new Random([1])) };

const TENSORS = {
  a: { data: Float32Array.of(1.5, -2), shape: [1, 2] },
  b: { data: Int32Array.of(7), shape: [] },
  c: { data: Float64Array.of(0.1), shape: [1] },
};
/** The same, with the metadata { k: 'v' }, from Python's `safetensors.numpy.save`. */
const FROM_PYTHON = Buffer.from(
  'wAAAAAAAAAB7Il9fbWV0YWRhdGFfXyI6eyJrIjoidiJ9LCJjIjp7ImR0eXBlIjoiRjY0Iiwic2hhcGUiOlsxXSwiZGF0YV9vZmZzZXRzIjpbMCw4XX0sImEiOnsiZHR5cGUiOiJGMzIiLCJzaGFwZSI6WzEsMl0sImRhdGFfb2Zmc2V0cyI6WzgsMTZdfSwiYiI6eyJkdHlwZSI6IkkzMiIsInNoYXBlIjpbXSwiZGF0YV9vZmZzZXRzIjpbMTYsMjBdfX0gICCamZmZmZm5PwAAwD8AAADABwAAAA==',
  'base64',
);

test("reads what Python's safetensors writes, and writes the same bytes", () => {
  expect(decodeSafetensors(FROM_PYTHON)).toEqual({ tensors: TENSORS, metadata: { k: 'v' } });
  expect(Buffer.from(encodeSafetensors(TENSORS, { k: 'v' }))).toEqual(FROM_PYTHON);
});

test('any tensors and metadata come back, from any offset in a buffer', async () => {
  const tensor = fc
    .oneof(fc.float32Array(), fc.float64Array(), fc.int32Array())
    .map((data) => ({ data, shape: [data.length] }));
  const name = fc.string({ unit: 'grapheme' }).filter((name) => !name.startsWith('__'));
  await fc.assert(
    fc.property(fc.dictionary(name, tensor), fc.dictionary(name, name), (tensors, metadata) => {
      const shifted = Uint8Array.of(0, ...encodeSafetensors(tensors, metadata)).subarray(1);
      expect(decodeSafetensors(shifted)).toEqual({ tensors, metadata });
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a file that is cut short anywhere is refused', () => {
  for (let length = 0; length < FROM_PYTHON.length; length++) {
    expect(() => decodeSafetensors(FROM_PYTHON.subarray(0, length))).toThrow(InputError);
  }
});

test('a type that is not supported, or a shape that does not match, is named', () => {
  expect(() => decodeSafetensors(Buffer.from(FROM_PYTHON.toString('latin1').replace('F32', 'F16'), 'latin1'))).toThrow(
    /"a".*dtype/,
  );
  expect(() => encodeSafetensors({ a: { ...TENSORS.a, shape: [3] } })).toThrow(
    '"a" has 2 values, but its shape is [3]',
  );
});

test('a model comes back as it was', () => {
  expect(deserializeModel(serializeModel(model))).toEqual(model);
});

test('a file that is no model, is of a later version, or lacks a weight is refused', () => {
  const { tensors, metadata } = decodeSafetensors(serializeModel(model));
  const read = (tensors, metadata) => () => deserializeModel(encodeSafetensors(tensors, metadata));
  expect(read(tensors, {})).toThrow('not a radioprint model');
  expect(read(tensors, { ...metadata, 'radioprint.version': '2' })).toThrow('format version 2');
  expect(read({ ...tensors, 'ova.bias': TENSORS.a }, metadata)).toThrow('"ova.bias" of shape [3]');
});

describeWith('RADIOPRINT_PYTHON', process.env.RADIOPRINT_PYTHON)("Python's safetensors", () => {
  test('opens a model', () => {
    const script =
      "import sys, json, safetensors.numpy as s; print(json.dumps(s.load(sys.stdin.buffer.read())['stem.weight'].ravel().tolist()))";
    const printed = execFileSync(process.env.RADIOPRINT_PYTHON, ['-c', script], {
      input: serializeModel(model),
      encoding: 'utf8',
    });
    expect(JSON.parse(printed)).toEqual([...model.weights['stem.weight'].data]);
  });
});
