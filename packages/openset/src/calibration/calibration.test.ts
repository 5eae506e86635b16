import { describe, expect, test } from '@jest/globals';
import { burstsToCalibrate, conformalThreshold, InputError } from '@radioprint/core';
import * as fc from 'fast-check';
import { detect, detectorSchema, fitDetector, openSetMetrics } from '../index.js';
import { clusters } from '../testing/data.js';

test('whichever of n + 1 scores is the new one, the largest share within the rate is rejected', async () => {
  const scores = fc.uniqueArray(fc.integer(), { minLength: 20, maxLength: 120 });
  await fc.assert(
    fc.property(scores, fc.integer({ min: 5, max: 50 }), (all, percent) => {
      const rejected = all.filter((score, i) => score > conformalThreshold(all.toSpliced(i, 1), percent / 100));
      expect(rejected).toHaveLength(Math.floor((percent * all.length) / 100));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a rate takes 1 / rate − 1 bursts', () => {
  expect([0.5, 0.07, 0.05, 0.01, 0.001].map(burstsToCalibrate)).toEqual([1, 14, 19, 99, 999]);
});

describe.each(detectorSchema.options.map(({ shape }) => shape.kind.value))('%s', (kind) => {
  // Training bursts lie closer together than any others, as they do after a network has been fitted to them.
  const train = clusters(1, [60, 60, 15], 3, 0.2);
  const fit = (falseRejectRate, held) =>
    fitDetector(detectorSchema.parse({ kind, falseRejectRate }), train, train.labels, {
      classes: 3,
      blocks: 'ova',
      angularScale: 3,
      heldOut: held && { embeddings: held, labels: held.labels },
    });
  const tested = clusters(2, [200, 200, 50, 50], 3);

  test('rejects the share of genuine bursts that was asked for, and still stops strangers', () => {
    const draws = Array.from({ length: 40 }, (_, seed) =>
      openSetMetrics(tested.labels, detect(fit(0.1, clusters(10 + seed, [26, 26, 7])), tested), 3),
    );
    const mean = (name) => draws.reduce((sum, metrics) => sum + metrics[name].value, 0) / draws.length;
    // The test set's own standard error is 0.014.
    expect(Math.abs(mean('falseRejectRate') - 0.1)).toBeLessThan(0.03);
    expect(mean('falseAcceptRate')).toBeLessThan(0.01);
  });

  test('changes decisions alone, ignores held-out strangers, and survives JSON', () => {
    const fitted = fit(0.05, clusters(3, [20, 20, 5]));
    expect(detect(fitted, tested).scores).toEqual(detect(fit(), tested).scores);
    expect(JSON.parse(JSON.stringify(fit(0.05, clusters(3, [20, 20, 5, 30], 3))))).toEqual(fitted);
  });

  test('refuses a rate that the held-out bursts cannot give', () => {
    expect(() => fit(0.05)).toThrow(InputError);
    expect(() => fit(0.01, clusters(3, [40, 40, 18, 50], 3))).toThrow(/takes 99 held-out bursts.* there are 98/);
  });

  test('held-out bursts that cannot be scored never open the gate', () => {
    const held = clusters(3, [20, 20, 5]);
    held.features.data.fill(NaN, 0, 10 * held.features.cols);
    expect(openSetMetrics(tested.labels, detect(fit(0.05, held), tested), 3).falseAcceptRate.value).toBe(0);
    held.features.data.fill(NaN);
    expect(new Set(detect(fit(0.05, held), tested).labels)).toEqual(new Set([3]));
    expect(fit(0.05, held).warnings.at(-1)).toMatch(/nothing is accepted/);
  });
});
