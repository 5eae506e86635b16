import { describe, expect, test } from '@jest/globals';
import { matrixFromRows } from '@radioprint/core';
import { detect, detectorSchema, fitDetector } from '../index.js';
import { fitPareto } from '../pareto.js';
import { largestGap, readFixture } from '../testing/data.js';

const fixture = readFixture('detectors');
const [train, heldOut, tested] = [fixture.train, fixture.heldOut, fixture.test].map((part) => ({
  features: matrixFromRows(part.features),
  logits: matrixFromRows(part.logits),
  labels: Int32Array.from(part.labels),
}));
const context = { classes: 3, heldOut: { embeddings: heldOut, labels: heldOut.labels } };
const fit = (settings) => fitDetector(detectorSchema.parse(settings), train, train.labels, context);

/** Unit vectors and whitening matrices are float32 here, and float64 in the reference. */
const TOLERANCE = 1e-4;

describe.each(fixture.cases)('$settings agrees with SciPy and scikit-learn', ({ settings, ...expected }) => {
  test('on identities and scores', () => {
    const { identities, scores } = detect(fit(settings), tested);
    expect([...identities]).toEqual(expected.identities);
    expect(largestGap(scores, expected.scores)).toBeLessThan(TOLERANCE);
  });

  test('on thresholds from training bursts and from held-out ones', () => {
    expect(largestGap(fit(settings).thresholds ?? [], expected.thresholds ?? [])).toBeLessThan(TOLERANCE);
    const { thresholds } = fit({ ...settings, falseRejectRate: 0.1 });
    expect(largestGap(thresholds, expected.thresholdsAt10Percent)).toBeLessThan(TOLERANCE);
  });
});

test.each(fixture.tails)('the Pareto fit of shape $shape agrees with SciPy', ({ excesses, shape, scale }) => {
  const fitted = fitPareto(Float64Array.from(excesses));
  expect(fitted.shape).toBeCloseTo(shape, 5);
  expect(fitted.scale / scale).toBeCloseTo(1, 5);
});

test('a fence multiplies the thresholds of the median, and gives way to a rate that is asked for', () => {
  const { thresholds } = fit({ kind: 'knn', falseRejectRate: 0.5 });
  expect(fit({ kind: 'knn', fence: 1.5 }).thresholds).toEqual(thresholds.map((threshold) => 1.5 * threshold));
  expect(fit({ kind: 'knn', fence: 1.5, falseRejectRate: 0.5 }).thresholds).toEqual(thresholds);
});

test('knn keeps no more references than asked', () => {
  expect(fit({ kind: 'knn', references: 20 }).references.map(({ rows }) => rows)).toEqual([20, 20, 9]);
});
