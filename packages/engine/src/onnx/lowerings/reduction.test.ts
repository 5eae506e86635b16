import { test } from '@jest/globals';
import { expectSameAsTensorFlow, withGradients } from '../../testing/compare.js';
import { expectInEveryLayout } from '../../testing/layouts.js';

test.each(['sum', 'mean', 'max', 'min', 'logSumExp'])('%s over any axes, and its gradient', (name) =>
  expectInEveryLayout((tf, x, axis) => {
    const others = [...x.shape.keys()].filter((other) => other !== axis);
    return [tf[name](x), tf[name](x, others, true), ...[withGradients((tf, x) => tf[name](x, axis))(tf, x)].flat()];
  }),
);

test('products, positions, truth and running sums', () =>
  expectInEveryLayout((tf, x, axis) => [
    tf.prod(x, axis),
    tf.argMax(x, axis),
    tf.argMin(x, axis),
    tf.any(tf.greater(x, 1), axis),
    tf.all(tf.greater(x, -1), axis),
    tf.sum(tf.greater(x, 0), axis),
    tf.cumsum(x, axis),
    tf.cumsum(x, axis, true, true),
    tf.sum(tf.onesLike(x), axis),
  ]));

test.each(['softmax', 'logSoftmax'])('%s of large logits, and its gradient', (name) =>
  expectInEveryLayout((tf, x) => withGradients((tf, x) => tf[name](tf.add(x, 100)))(tf, x)),
);

test('the sum of a long product, which becomes a dot product', () =>
  expectSameAsTensorFlow(
    [
      [3, 777],
      [3, 777],
      [3, 1],
    ],
    (tf, a, b, c) => [
      tf.sum(tf.mul(a, b), 1),
      tf.sum(tf.square(a)),
      tf.sum(tf.mul(a, c), 1),
      tf.sum(tf.mul(tf.transpose(a), tf.transpose(b)), 0),
    ],
  ));
