import { test } from '@jest/globals';
import * as fc from 'fast-check';
import { expectSameAsTensorFlow, withGradients } from '../../testing/compare.js';
import { slidingWindows } from '../../testing/windows.js';

const forAll = (check) => fc.assert(fc.property(slidingWindows, check), { seed: 5, numRuns: 30 });

test('max pooling and its gradient, with ties', () =>
  forAll(({ shape, size, strides, pad }) =>
    expectSameAsTensorFlow([shape], (tf, x) =>
      withGradients((tf, x) => tf.maxPool(x, size, strides, pad))(tf, tf.round(x)),
    ),
  ));

test.each([-Infinity, 0])('max pooling after a border of %d', (fill) =>
  forAll(({ shape, size, strides, pad, border }) => {
    const widths = border.map((sides, axis) => sides.map((width) => Math.min(width, size[axis] - 1)));
    const padding = fill === 0 ? pad : 'valid';
    return expectSameAsTensorFlow(
      [shape],
      withGradients((tf, x) => tf.maxPool(tf.pad(x, [[0, 0], ...widths, [0, 0]], fill), size, strides, padding)),
    );
  }),
);

test('average pooling leaves the padding out of the count', () =>
  forAll(({ shape, size, strides, pad }) =>
    expectSameAsTensorFlow([shape], (tf, x) => tf.avgPool(x, size, strides, pad)),
  ));

// With padding, the pure JavaScript backend's gradient is not that of its own forward pass.
test('the gradient of average pooling', () =>
  forAll(({ shape, size, strides }) =>
    expectSameAsTensorFlow(
      [shape],
      withGradients((tf, x) => tf.avgPool(x, size, strides, 'valid')),
    ),
  ));
