import { expect, test } from '@jest/globals';
import { matrixFromRows } from '@radioprint/core';
import { detect, detectorSchema, fitDetector } from '../index.js';

const logit = (p) => Math.log(p / (1 - p));
const outputs = (rows) => ({
  features: matrixFromRows(rows.map(() => [1])),
  logits: matrixFromRows(rows.map((row) => row.map(logit))),
});

// Class 0 falls 0.01 and 0.07 short of 1, so its σ is 0.05. Class 1's is 0.3. The last burst is a known outlier.
const TRAIN = outputs([
  [0.99, 0.1],
  [0.93, 0.1],
  [0.1, 0.7],
  [0.1, 0.7],
  [0.2, 0.2],
]);
const fit = (blocks, train = TRAIN) =>
  fitDetector(detectorSchema.parse({ kind: 'head' }), train, Int32Array.of(0, 0, 1, 1, 2), { classes: 2, blocks });

test('an OvA block accepts above max(0.5, 1 − 3σ), and any block that does so names the burst', () => {
  const { labels, identities } = detect(
    fit('ova'),
    outputs([
      [0.86, 0.1],
      [0.84, 0.1],
      [0.84, 0.6],
      [0.1, 0.49],
    ]),
  );
  expect([...labels]).toEqual([0, 2, 1, 2]);
  expect([...identities]).toEqual([0, 0, 1, 1]);
});

test('DClass accepts whatever beats the outlier class', () => {
  expect([
    ...detect(
      fit('dclass'),
      outputs([
        [0.51, 0.1],
        [0.5, 0.4],
      ]),
    ).labels,
  ]).toEqual([0, 2]);
});

test('Disc has one bound, from all authorized bursts', () => {
  const same = (...values) => outputs(values.map((p) => [p, p]));
  const fitted = fit('disc', same(0.99, 0.93, 0.99, 0.93, 0.01));
  expect([...detect(fitted, same(0.86, 0.84)).labels]).toEqual([0, 2]);
  expect(fitted.namesNobody).toBe(true);
});

test('outputs that saturate still give a bound that they pass', () => {
  const sure = {
    ...TRAIN,
    logits: matrixFromRows([
      [900, 0],
      [900, 0],
      [0, 900],
      [0, 900],
      [0, 0],
    ]),
  };
  expect([...detect(JSON.parse(JSON.stringify(fit('ova', sure))), sure).labels]).toEqual([0, 0, 1, 1, 2]);
});

test('another loss is refused', () => expect(() => fit(undefined)).toThrow('disc, dclass or ova'));
