import { expect, test } from '@jest/globals';
import { definitionOf, expectSameAsTensorFlow, operatorsOf, withGradients } from '../../testing/compare.js';
import { expectInEveryLayout } from '../../testing/layouts.js';

test('reshaping merges and splits axes', () =>
  expectInEveryLayout((tf, x, axis) => {
    const merged = tf.reshape(x, x.shape.toSpliced(axis, 2, -1));
    const reversed = tf.reshape(x, x.shape.toReversed());
    const repeated = tf.reshape(tf.mul(tf.expandDims(x, axis), tf.ones([2, ...x.shape.slice(axis)])), [
      -1,
      x.shape.at(-1),
    ]);
    return [merged, reversed, repeated, tf.squeeze(tf.expandDims(x, -1))];
  }, 40));

test('slicing, splitting and unstacking', () =>
  expectInEveryLayout((tf, x, axis) => [
    tf.slice(
      x,
      x.shape.map((length) => length >> 1),
      x.shape.map((_, i) => (i === axis ? 1 : -1)),
    ),
    ...tf.split(x, x.shape[axis] > 1 ? [1, -1] : 1, axis),
    ...tf.unstack(x, axis),
  ]));

test('joining, tiling, padding and reversing', () =>
  expectInEveryLayout((tf, x, axis) => [
    tf.concat([x, tf.onesLike(x), tf.neg(x)], axis),
    tf.stack([x, tf.zerosLike(x)], axis),
    tf.tile(
      x,
      x.shape.map((_, i) => (i === axis ? 3 : 1 + (i % 2))),
    ),
    tf.pad(
      x,
      x.shape.map((_, i) => [i, 1]),
      7,
    ),
    tf.reverse(x, axis),
    tf.reverse(x),
  ]));

test('gathering', () =>
  expectInEveryLayout((tf, x, axis) => tf.gather(x, tf.tensor([0, x.shape[axis] - 1, 0, 0], [2, 2], 'int32'), axis)));

test('gradients of rearrangements', () =>
  expectSameAsTensorFlow(
    [[4, 3, 2]],
    withGradients((tf, x) => {
      const picked = tf.gather(x, [3, 0, 3, 1]);
      const [left, right] = tf.split(tf.concat([picked, tf.reverse(x, 1)], 2), 2, 2);
      return tf.pad(tf.tile(tf.slice(tf.stack(tf.unstack(tf.mul(left, right), 1)), [1, 0, 0]), [1, 2, 1]), [
        [1, 0],
        [0, 0],
        [0, 2],
      ]);
    }),
  ));

test('made-up tensors', () =>
  expectSameAsTensorFlow([[6, 4]], (tf, x) => [
    tf.oneHot(tf.argMax(x, 1), 4),
    tf.oneHot(tf.argMax(x, 0), 5, 0.9, 0.1, 'float32'),
    tf.range(2, 9, 3),
    tf.range(3, 0, 1, 'int32'),
    tf.fill([2, 2], 5),
    tf.unsortedSegmentSum(x, tf.argMax(x, 1), 5),
  ]));

test('a transpose that is undone, and a flatten in the stored order, move no data', () => {
  const definition = definitionOf([[2, 3, 4]], (tf, x) =>
    tf.transpose(tf.reshape(tf.exp(tf.transpose(x, [2, 0, 1])), [4, 6])),
  );
  expect(operatorsOf(definition, 'cpu').filter((operator) => operator !== 'Reshape')).toEqual(['Exp']);
});

test('a slice past the end is refused', () => {
  expect(() =>
    operatorsOf(
      definitionOf([[3]], (tf, x) => tf.slice(x, 0, 4)),
      'cpu',
    ),
  ).toThrow(/overflow/);
});
