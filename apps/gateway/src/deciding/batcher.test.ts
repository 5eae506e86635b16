import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Batcher } from './batcher.js';

const numbered = (first, rows) => ({ data: Float32Array.from({ length: rows }, (_, i) => first + i), rows, cols: 1 });

test('each caller gets the answers to its own bursts, from steps of one batch at most', async () => {
  const property = fc.asyncProperty(fc.array(fc.integer({ min: 1, max: 80 })), async (sizes) => {
    const batcher = new Batcher(async ({ data }) => (expect(data.length).toBeLessThanOrEqual(32), [...data]));
    const requests = sizes.map((rows, i) => numbered(100 * i, rows));
    expect(await Promise.all(requests.map((bursts) => batcher.submit(bursts)))).toEqual(
      requests.map(({ data }) => [...data]),
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('small requests share a step and overtake a large one, and a failure ends only its step', async () => {
  const steps = [];
  const batcher = new Batcher(async ({ data }) => {
    steps.push([data[0], data.length]);
    if (data[0] === -1) throw new Error('Broken.');
    return [...data];
  });
  await expect(batcher.submit(numbered(-1, 1))).rejects.toThrow('Broken.');
  await Promise.all([numbered(0, 64), numbered(100, 1), numbered(200, 1)].map((bursts) => batcher.submit(bursts)));
  expect(steps.slice(1).flat()).toEqual([0, 32, 100, 2, 32, 32]);
});

test('past a limit on the bursts in hand, a request is refused at once, and those in hand are finished', async () => {
  const batcher = new Batcher(async ({ data }) => [...data]);
  const outcomes = await Promise.allSettled(Array.from({ length: 33 }, () => batcher.submit(numbered(0, 1024))));
  expect(outcomes.map(({ reason }) => reason?.statusCode)).toEqual([...Array(32), 503]);
  expect(await batcher.submit(numbered(7, 1))).toEqual([7]);
});
