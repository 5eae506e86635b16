import { expect, test } from '@jest/globals';
import { createMatrix, selectRows } from '@radioprint/core';
import { detect, detectorSchema, fitDetector, openLsh, openSetMetrics } from '../index.js';
import { clusters } from '../testing/data.js';

const tested = clusters(2, [100, 100, 100, 100], 3);
const fit = (settings, train = clusters(1, [200, 200, 200]), context = {}) =>
  fitDetector(detectorSchema.parse({ kind: 'lsh', ...settings }), train, train.labels, { classes: 3, ...context });

test.each([{}, { references: 100 }, { dimensions: 6 }, { dimensions: 500 }, { tables: 2, bits: 16, probes: 8 }])(
  '%j names the authorized and rejects strangers',
  (settings) => {
    const metrics = openSetMetrics(tested.labels, detect(fit(settings), tested), 3);
    expect(metrics.knownRecall.value).toBeGreaterThan(0.93);
    expect(metrics.unknownRecall.value).toBe(1);
  },
);

test('the smaller and the reduced variant store less', () => {
  const bytes = (settings) => fit(settings).authenticator.length;
  expect(bytes({ references: 50 })).toBeLessThan(bytes({}) / 3);
  expect(bytes({ dimensions: 3 })).toBeLessThan(bytes({}) / 2);
});

test('a burst nearest to a known outlier is rejected whatever the threshold, and keeps its best identity', () => {
  const train = clusters(1, [200, 200, 200, 50], 3);
  const heldOut = clusters(3, [20, 20, 20]);
  const context = { heldOut: { embeddings: heldOut, labels: heldOut.labels } };
  const strangers = (fitted) => new Set(detect(fitted, tested).labels.subarray(300));
  const wide = { bits: 0, fence: 100 };
  expect(strangers(fit(wide, undefined, context)).has(3)).toBe(false);
  for (const fitted of [fit(wide, train, context), fit({ bits: 0, gate: false }, train)]) {
    expect(strangers(fitted)).toEqual(new Set([3]));
    expect(detect(fitted, tested).labels.subarray(0, 300)).toEqual(tested.labels.subarray(0, 300));
    expect(Math.max(...detect(fitted, tested).identities)).toBe(2);
  }
});

test('with no known outliers the gate stays on, with a warning', () => {
  const fitted = fit({ gate: false });
  expect(fitted.warnings).toEqual([expect.stringMatching(/gate stays on/)]);
  expect(detect(fitted, tested)).toEqual(detect(fit({}), tested));
});

test('an empty bucket rejects, with the worst score', () => {
  const { labels, identities, scores } = detect(fit({ tables: 1, bits: 30 }), tested);
  expect(new Set([...labels.subarray(300), ...identities.subarray(300)])).toEqual(new Set([3]));
  expect(Math.min(...scores.subarray(300))).toBe(Math.max(...scores));
});

test('an enrolment leaves out unusable fingerprints, and a newcomer with no others keeps its label', () => {
  const all = clusters(1, [200, 200, 200, 200]);
  const newcomer = selectRows(all.features, [...all.labels.keys()].slice(600));
  newcomer.data.fill(0, 0, newcomer.cols);
  const index = openLsh(fit({ bits: 0 }));
  index.enrol(createMatrix(2, newcomer.cols));
  index.enrol(newcomer);
  const fitted = index.fitted();
  expect(fitted.warnings).toEqual([expect.stringMatching(/left out/)]);
  const { labels } = detect(fitted, { features: newcomer, logits: createMatrix(200, 5) });
  expect([...labels]).toEqual([5, ...new Array(199).fill(4)]);
});
