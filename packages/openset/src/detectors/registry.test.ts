import { describe, expect, test } from '@jest/globals';
import { matrixFromRows, rowOf } from '@radioprint/core';
import { detect, detectorSchema, fitDetector, openSetMetrics, predictOva } from '../index.js';
import { clusters } from '../testing/data.js';

const SETTINGS = [
  { kind: 'openmax' },
  { kind: 'openmax', variant: 'reference' },
  { kind: 'openmax', tail: 5, alpha: 2 },
  { kind: 'ova' },
  { kind: 'head' },
  { kind: 'mahalanobis' },
  { kind: 'mahalanobis', vectors: 'raw', pooling: 0.3 },
  { kind: 'knn' },
  { kind: 'lsh', recall: 0.95 },
  { kind: 'lsh', bits: 0, references: 150, vectors: 'raw' },
  { kind: 'pareto' },
  { kind: 'max-softmax' },
  { kind: 'energy' },
];
const CASES = SETTINGS.flatMap((settings) => [3, undefined].map((angularScale) => [settings, angularScale]));

describe.each(CASES)('%j with scale %s', (settings, angularScale) => {
  const fit = (train) =>
    fitDetector(detectorSchema.parse(settings), train, train.labels, { classes: 3, angularScale, blocks: 'ova' });
  const fitted = fit(clusters(1, [200, 200, 200]));
  const held = () => clusters(2, [100, 100, 100, 100], 3);

  test('names the authorized, and scores strangers higher', () => {
    const metrics = openSetMetrics(held().labels, detect(fitted, held()), 3);
    expect(metrics.closedSetAccuracy.value).toBe(1);
    expect(metrics.knownRecall.value).toBeGreaterThan(0.93);
    expect(metrics.unknownRecall.value).toBeGreaterThan(0.95);
    expect(metrics.auroc.value).toBeGreaterThan(0.99);
    expect(fitted.warnings).toEqual([]);
  });

  test('ignores known outliers unless it looks them up, and survives JSON', () => {
    if (settings.kind !== 'lsh') expect(fit(clusters(1, [200, 200, 200, 50], 3))).toEqual(fitted);
    for (const model of [fitted, fit(clusters(1, [1, 2, 0]))]) {
      const copy = JSON.parse(JSON.stringify(model));
      expect(copy).toEqual(model);
      expect(detect(copy, held())).toEqual(detect(model, held()));
    }
  });

  test.each([[[60, 40, 99]], [[1, 1, 1]], [[2, 2, 2]], [[3, 200, 1]]])('classes of %j still reject', (sizes) => {
    const small = fit(clusters(3, sizes));
    const detections = detect(small, held());
    expect(openSetMetrics(held().labels, detections, 3).unknownRecall.value).toBeGreaterThan(0.9);
    expect(new Set(detections.scores).size).toBe(400);
    expect(small.warnings.length).toBeLessThanOrEqual(1);
  });

  test('classes of identical vectors accept those and reject strangers', () => {
    const train = clusters(4, [150, 150, 150]);
    for (const matrix of [train.features, train.logits]) {
      train.labels.forEach((k, row) => rowOf(matrix, row).set(rowOf(matrix, 150 * k)));
    }
    expect(detect(fit(train), train).labels).toEqual(train.labels);
    expect(openSetMetrics(held().labels, detect(fit(train), held()), 3).unknownRecall.value).toBe(1);
  });

  test('never accepts a NaN, an infinity or all zeros, and keeps every metric finite', () => {
    const broken = held();
    broken.features.data[0] = NaN;
    rowOf(broken.features, 1)[5] = Infinity;
    rowOf(broken.features, 2).fill(0);
    rowOf(broken.logits, 3)[1] = rowOf(broken.ovaLogits, 3)[1] = NaN;
    rowOf(broken.logits, 4)[0] = rowOf(broken.ovaLogits, 4)[0] = Infinity;
    const detections = detect(fitted, broken);
    expect([...detections.labels.subarray(0, 5)]).toEqual([3, 3, 3, 3, 3]);
    expect(Math.min(...detections.scores.subarray(0, 5))).toBeGreaterThan(Math.max(...detections.scores.subarray(5)));
    expect(detections.scores.every(Number.isFinite)).toBe(true);
    expect(detections.labels.subarray(5)).toEqual(detect(fitted, held()).labels.subarray(5));
    const metrics = Object.values(openSetMetrics(broken.labels, detections, 3));
    expect(metrics.every(({ value }) => value >= 0 && value <= 1)).toBe(true);
  });

  test('a NaN among the training vectors does not spoil its class', () => {
    const train = clusters(1, [200, 200, 200]);
    train.features.data[0] = train.logits.data[0] = NaN;
    expect(openSetMetrics(held().labels, detect(fit(train), held()), 3).f1.value).toBeGreaterThan(0.93);
  });
});

test('every detector is held to the contract above', () => {
  const kinds = detectorSchema.options.map(({ shape }) => shape.kind.value);
  expect(new Set(SETTINGS.map(({ kind }) => kind))).toEqual(new Set(kinds));
});

test('the OvA rule accepts from the threshold up', () => {
  const logits = matrixFromRows([
    [-1, 0],
    [-0.001, -5],
    [900, 800],
  ]);
  const { labels, identities, scores } = predictOva(logits, 0.5);
  expect([...labels]).toEqual([1, 2, 0]);
  expect([...identities]).toEqual([1, 0, 0]);
  expect(scores[2]).toBe(-900);
});

test('settings have defaults and bounds', () => {
  expect(detectorSchema.parse({ kind: 'ova' })).toEqual({ kind: 'ova', threshold: 0.9, mode: 'frozen' });
  const defaults = { variant: 'paper', tail: 'adaptive', translation: 1, alpha: 1 };
  expect(detectorSchema.parse({ kind: 'openmax' })).toEqual({ kind: 'openmax', ...defaults });
  for (const bad of [{ kind: 'ova', threshold: 1 }, { kind: 'openmax', tail: 1 }, { kind: 'ova', tail: 5 }, {}]) {
    expect(detectorSchema.safeParse(bad).success).toBe(false);
  }
});
