import { expect, test } from '@jest/globals';
import { definitionOf, expectSameAsTensorFlow, operatorsOf, withGradients } from '../../testing/compare.js';
import { expectInEveryLayout } from '../../testing/layouts.js';

test('normalising the last axis in any layout', () =>
  expectInEveryLayout((tf, x) => {
    const { mean, variance } = tf.moments(x, [...x.shape.keys()].slice(0, -1));
    const channels = [x.shape.at(-1)];
    return [
      tf.batchNorm(x, mean, tf.add(variance, 0.5), tf.sin(mean), tf.cos(mean)),
      tf.batchNorm(x, mean, tf.add(variance, 0.5)),
      tf.batchNorm(x, tf.zeros(channels), tf.fill(channels, 0.5), mean, variance, 0.5),
      tf.batchNorm(tf.onesLike(x), mean, tf.exp(mean)),
    ];
  }, 30));

test('its gradients', () =>
  expectSameAsTensorFlow(
    [[3, 2, 5, 3], [3], [3], [3], [3]],
    withGradients((tf, x, mean, logVariance, offset, scale) =>
      tf.batchNorm(x, mean, tf.exp(logVariance), offset, scale),
    ),
  ));

const normalizeAndReport = (tf, x) => {
  const { mean, variance } = tf.moments(x, [...x.shape.keys()].slice(0, -1));
  return [tf.batchNorm(x, mean, variance, undefined, undefined, 0.1), tf.neg(mean), variance, x];
};

test("a batch's own moments, and those of two batches in one graph, are right", () =>
  expectInEveryLayout((tf, x) => [...normalizeAndReport(tf, x), ...normalizeAndReport(tf, tf.exp(x))], 30));

test("a batch's own moments come from the kernel that normalises it", () => {
  const operators = operatorsOf(definitionOf([[4, 5, 6, 3]], normalizeAndReport), 'cpu');
  expect(new Set(operators)).toEqual(new Set(['BatchNormalization', 'Expand', 'Gather', 'Neg', 'Reshape']));
});

test('moments of another tensor, or over other axes, are not mistaken for them', () =>
  expectSameAsTensorFlow(
    [
      [3, 3],
      [3, 3],
    ],
    (tf, x, other) =>
      [tf.moments(other, 0), tf.moments(x, 1)].map(({ mean, variance }) => tf.batchNorm(x, mean, variance)),
  ));
