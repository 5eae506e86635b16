import { expect, test } from '@jest/globals';
import { InputError } from '@radioprint/core';
import { DEVICES } from '@radioprint/engine';
import { expandGrid, planStudy, queuesServedBy } from './index.js';
import { datasetIndex } from './testing/datasets.js';

const index = datasetIndex(8, 20);
const tasksOf = (settings) =>
  planStudy(
    expandGrid({ dataset: { path: 'a.npz' }, split: { authorized: 3 }, repeats: 1, keep: 'all', ...settings }),
    () => ({
      hash: 'a',
      index,
    }),
  ).tasks;

test.each([
  ['onnx', undefined, ['cpu', 'cuda', 'webgpu']],
  ['onnx', 'cpu', ['cpu']],
  ['onnx', 'gpu', ['cuda', 'webgpu']],
  ['onnx', 'cuda', ['cuda']],
  ['onnx', 'webgpu', ['webgpu']],
  ['tensorflow', undefined, ['cpu', 'cuda']],
  ['tensorflow', 'gpu', ['cuda']],
] as const)('every task of %s that requires %s goes to %j', (engine, device, expected) => {
  const tasks = tasksOf({ engine, ...(device && { device }) });
  expect(tasks.map(({ spec }) => spec.recipe.device)).toEqual([device, device, device]);
  for (const { queue } of tasks)
    expect(DEVICES.filter((offered) => queuesServedBy(engine, offered).includes(queue))).toEqual(expected);
});

test('a result is not reused for another requirement', () => {
  const keys = [...tasksOf({}), ...tasksOf({ device: ['cpu', 'gpu', 'cuda', 'webgpu'] })].map(({ key }) => key);
  expect(new Set(keys).size).toBe(15);
});

test.each([
  [{ device: 'cuda:0' }, 'Did you mean "cuda"'],
  [{ device: 'webgpu', engine: 'tensorflow' }, 'tensorflow engine does not run on webgpu'],
])('refuses %j', (settings, message) => {
  expect(() => tasksOf(settings)).toThrow(InputError);
  expect(() => tasksOf(settings)).toThrow(message);
});
