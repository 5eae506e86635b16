import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { confusionMatrix, METRIC_NAMES, openSetCurves, openSetMetrics } from '../index.js';
import { largestGap, readFixture } from '../testing/data.js';

const detectionsOf = ({ labels, identities = labels, scores }) => ({
  labels: Int32Array.from(labels),
  identities: Int32Array.from(identities),
  scores: Float64Array.from(scores),
});
const undefinedOf = (metrics) => METRIC_NAMES.filter((name) => metrics[name].value === null);

test.each(readFixture('metrics').cases)('scikit-learn: $name', (expected) => {
  const { truth, classes } = expected;
  const metrics = openSetMetrics(truth, detectionsOf(expected), classes);
  expect(Object.keys(metrics)).toEqual(METRIC_NAMES);
  for (const name of METRIC_NAMES) {
    expect([name, metrics[name].value]).toEqual([name, expect.closeTo(expected.metrics[name], 10)]);
  }
  expect(confusionMatrix(truth, expected.labels, classes)).toEqual(expected.confusion);
  const curves = openSetCurves(truth, detectionsOf(expected), classes);
  expect(largestGap(curves.falseAccept, expected.falseAccept)).toBeLessThan(1e-12);
  expect(largestGap(curves.trueAccept, expected.trueAccept)).toBeLessThan(1e-12);
});

test('AUROC is the chance that an unknown burst scores higher, with ties, infinities and NaN', async () => {
  const scores = fc.array(fc.constantFrom(-Infinity, -1, -0, 0, 2, 3, Infinity, NaN), { minLength: 1 });
  const rank = (score) => (Number.isNaN(score) ? Infinity : score);
  await fc.assert(
    fc.property(scores, scores, (authorized, unknown) => {
      const truth = [...authorized.map(() => 0), ...unknown.map(() => 1)];
      const metrics = openSetMetrics(truth, detectionsOf({ labels: truth, scores: [...authorized, ...unknown] }), 1);
      const wins = unknown.map(rank).flatMap((u) => authorized.map(rank).map((a) => (u > a ? 1 : u === a ? 0.5 : 0)));
      expect(metrics.auroc.value).toBeCloseTo(wins.reduce((a, b) => a + b) / wins.length, 12);
      expect(Object.values(metrics).every(({ value }) => value >= 0 && value <= 1)).toBe(true);
    }),
    { seed: 1 },
  );
});

test('a metric that the test set cannot define is null, with the reason', () => {
  const detections = detectionsOf({ labels: [0, 2], identities: [0, 1], scores: [0, 1] });
  const closed = openSetMetrics([0, 1], detections, 2);
  const swept = ['auroc', 'oscr', 'eer', 'falseAcceptAt95', 'falseRejectAt95'];
  expect(undefinedOf(closed)).toEqual(['unknownRecall', 'falseAcceptRate', ...swept]);
  expect(closed.auroc.reason).toMatch(/unknown transmitter/);
  expect([closed.f1.value, closed.falseRejectRate.value, closed.closedSetAccuracy.value]).toEqual([1 / 3, 0.5, 1]);

  const strangers = openSetMetrics([2, 2], detections, 2);
  expect(undefinedOf(strangers)).toEqual(['knownRecall', 'falseRejectRate', 'closedSetAccuracy', ...swept]);
  expect(undefinedOf(openSetMetrics([], detectionsOf({ labels: [], scores: [] }), 2))).toEqual(METRIC_NAMES);
});

test('refuses labels out of range and lists of unequal length', () => {
  expect(() => confusionMatrix([0, 3], [0, 1], 2)).toThrow(/truth\[1\] is 3/);
  expect(() => openSetMetrics([0, 1], detectionsOf({ labels: [0, 1], scores: [0] }), 1)).toThrow(/1 scores for 2/);
});
