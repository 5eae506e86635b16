import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { createMatrix, matrixFromRows, Random, rowOf } from '@radioprint/core';
import { createEngine } from '@radioprint/engine';
import * as fc from 'fast-check';
import { fitOvaHead, ovaLogits } from './ova-head.js';

const engine = await createEngine();
const { cases } = JSON.parse(readFileSync(new URL('./fixtures/logistic.json', import.meta.url), 'utf8'));
const fit = (rows, labels, classes) => fitOvaHead(engine, matrixFromRows(rows), Int32Array.from(labels), classes);
const [overlapping] = cases;

test.each(cases)('scikit-learn: $name', async ({ features, labels, classes, logits }) => {
  const head = await fit(features, labels, classes);
  expect(head.converged).toBe(true);
  const ours = ovaLogits(head, matrixFromRows(features)).data;
  const gaps = logits.flat().map((logit, i) => Math.abs(ours[i] - logit) / (1 + Math.abs(logit)));
  expect(Math.max(...gaps)).toBeLessThan(1e-3);
});

test('the gradient vanishes, on any shape and scale', async () => {
  const shape = fc.record({
    seed: fc.nat(),
    rows: fc.integer({ min: 6, max: 150 }),
    cols: fc.integer({ min: 1, max: 30 }),
    classes: fc.integer({ min: 1, max: 5 }),
    scale: fc.constantFrom(1e-3, 1, 300),
  });
  const property = fc.property(shape, async ({ seed, rows, cols, classes, scale }) => {
    const random = new Random([seed]);
    const labels = Int32Array.from({ length: rows }, (_, row) => row % (classes + 1));
    const features = createMatrix(rows, cols);
    features.data.set(
      features.data.map((_, i) => scale * (random.normal() + (i % cols === labels[Math.floor(i / cols)] ? 4 : 0))),
    );
    const head = await fitOvaHead(engine, features, labels, classes);
    expect(head.converged).toBe(true);
    const logits = ovaLogits(head, features);
    head.weights.forEach((weights, k) => {
      const errors = Array.from(labels, (y, row) => 1 / (1 + Math.exp(-rowOf(logits, row)[k])) - Number(y === k));
      [...weights, 0].forEach((weight, j) => {
        const terms = [1e-4 * weight, ...errors.map((error, row) => (error * (rowOf(features, row)[j] ?? 1)) / rows)];
        const size = terms.reduce((sum, term) => sum + Math.abs(term), 0);
        expect(Math.abs(terms.reduce((sum, term) => sum + term))).toBeLessThan(2e-3 * size);
      });
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('repeats itself, survives JSON, and leaves out bursts that are not finite', async () => {
  const { features, labels, classes } = overlapping;
  const head = await fit(features, labels, classes);
  expect(JSON.parse(JSON.stringify(head))).toEqual(head);
  const broken = [features[0].with(3, NaN), ...features, features[0].with(0, -Infinity)];
  expect(await fit(broken, [0, ...labels, 1], classes)).toEqual(head);
});

test.each([
  ['no burst of its own', overlapping.features, overlapping.labels.map((label) => label || 1), 3],
  ['no other burst', overlapping.features, overlapping.labels.map(() => 0), 1],
  ['only NaN', overlapping.features.map((row) => row.with(0, NaN)), overlapping.labels, 3],
  [
    'features that overflow',
    overlapping.features.map((row) => row.map((value) => 1e30 * value)),
    overlapping.labels,
    3,
  ],
])('a class with %s accepts nothing', async (_, features, labels, classes) => {
  const head = await fit(features, labels, classes);
  expect(head.converged).toBe(false);
  const { data } = ovaLogits(head, matrixFromRows(overlapping.features));
  expect(data.filter((_, i) => i % classes === 0).every((logit) => logit < -100)).toBe(true);
});

test('refuses labels and features that do not fit', async () => {
  await expect(fit([[1], [2]], [0, 3], 2)).rejects.toThrow(/A label is 3/);
  await expect(fit([[1], [2]], [0], 2)).rejects.toThrow(/1 labels for 2 bursts/);
  const head = await fit([[1], [2]], [0, 1], 2);
  expect(() => ovaLogits(head, createMatrix(1, 2))).toThrow(/takes 1 features/);
});
