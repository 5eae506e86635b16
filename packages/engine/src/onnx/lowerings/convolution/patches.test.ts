import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { definitionOf, expectSameAsTensorFlow, operatorsOf, withGradients } from '../../../testing/compare.js';
import { slidingWindows } from '../../../testing/windows.js';

const forAll = (numRuns, check) => fc.assert(fc.property(slidingWindows, check), { seed: 7, numRuns });

test('convolution and its gradients', () =>
  forAll(60, ({ shape, channels, size, strides, pad }) =>
    expectSameAsTensorFlow(
      [shape, [...size, ...channels]],
      withGradients((tf, x, filter) => tf.conv2d(x, filter, strides, pad)),
    ),
  ));

test('after a border of zeros, with a bias', () =>
  forAll(60, ({ shape, channels, size, strides, pad, border }) =>
    expectSameAsTensorFlow(
      [shape, [...size, ...channels], [channels[1]]],
      withGradients((tf, x, filter, bias) =>
        tf.fused.conv2d({ x: tf.pad(x, [[0, 0], ...border, [0, 0]]), filter, strides, pad, bias }),
      ),
    ),
  ));

test('in one dimension', () =>
  forAll(30, ({ shape: [batch, , length], channels, size, strides }) =>
    expectSameAsTensorFlow(
      [
        [batch, 7 * length, channels[0]],
        [size[1], ...channels],
      ],
      withGradients((tf, x, filter) => tf.conv1d(x, filter, strides[1], 'same')),
    ),
  ));

test('dilated, transposed, and with a fused activation', () =>
  forAll(20, ({ shape, channels, size, strides }) =>
    expectSameAsTensorFlow([shape, [...size, ...channels]], (tf, x, filter) => [
      tf.conv2d(x, filter, 1, 'same', 'NHWC', strides),
      tf.conv2dTranspose(tf.conv2d(x, filter, strides, 'same'), filter, shape, strides, 'same'),
      tf.fused.conv2d({ x, filter, strides, pad: 'same', bias: tf.scalar(0.5), activation: 'relu' }),
    ]),
  ));

test('a border that is not zero, or not only in space, is really added', () =>
  expectSameAsTensorFlow(
    [
      [2, 4, 5, 2],
      [3, 3, 3, 2],
    ],
    withGradients((tf, x, filter) => {
      const wider = tf.pad(x, [
        [0, 0],
        [1, 1],
        [0, 0],
        [1, 0],
      ]);
      return tf.add(
        tf.conv2d(wider, filter, 1, 'same'),
        tf.conv2d(
          tf.pad(
            tf.slice(wider, [0, 1, 0, 0]),
            [
              [0, 0],
              [1, 0],
              [0, 0],
              [0, 0],
            ],
            2,
          ),
          filter,
          1,
          'same',
        ),
      );
    }),
  ));

test('a border of zeros is never built, nor sliced off the gradient', () => {
  const compute = withGradients((tf, x, filter) =>
    tf.conv2d(
      tf.pad(x, [
        [0, 0],
        [0, 0],
        [1, 1],
        [0, 0],
      ]),
      filter,
      [1, 2],
      'valid',
    ),
  );
  const operators = operatorsOf(
    definitionOf(
      [
        [4, 1, 10, 2],
        [1, 3, 2, 3],
      ],
      compute,
    ),
    'cpu',
  );
  expect(operators.filter((operator) => operator === 'Pad' || operator === 'Slice')).toEqual([]);
});

test('a scale for each channel is moved from the gradient to the filter', () =>
  expectSameAsTensorFlow(
    [[16, 1, 9, 3], [1, 3, 3, 3], [1, 1, 3, 3], [3]],
    withGradients((tf, x, filter, pointwise, scale) =>
      tf.mul(tf.conv2d(tf.mul(tf.conv2d(x, filter, 1, 'same'), scale), pointwise, [1, 2], 'same'), scale),
    ),
  ));

test('the input gradients of a strided branch and its shortcut are added', () =>
  forAll(25, ({ shape, channels, size, strides }) =>
    expectSameAsTensorFlow(
      [shape, [...size, ...channels], [1, 1, ...channels]],
      withGradients((tf, x, filter, shortcut) =>
        tf.add(tf.conv2d(x, filter, strides, 'same'), tf.conv2d(x, shortcut, strides, 'same')),
      ),
    ),
  ));
