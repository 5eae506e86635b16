import { test } from '@jest/globals';
import * as fc from 'fast-check';
import { expectSameAsTensorFlow, withGradients } from '../../testing/compare.js';
import { slidingWindows } from '../../testing/windows.js';

test('depthwise convolution and its gradients', () =>
  fc.assert(
    fc.property(slidingWindows, ({ shape, channels, size, strides, pad }) =>
      expectSameAsTensorFlow(
        [shape, [...size, ...channels]],
        withGradients((tf, x, filter) => tf.depthwiseConv2d(x, filter, strides, pad)),
      ),
    ),
    { seed: 6, numRuns: 25 },
  ));
