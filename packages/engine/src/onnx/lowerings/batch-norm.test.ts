import { test } from '@jest/globals';
import { expectSameAsTensorFlow, withGradients } from '../../testing/compare.js';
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
