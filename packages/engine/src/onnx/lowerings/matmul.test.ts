import { test } from '@jest/globals';
import * as fc from 'fast-check';
import { expectSameAsTensorFlow, withGradients } from '../../testing/compare.js';

const length = fc.integer({ min: 1, max: 7 });
const flag = fc.boolean();

test('products and their gradients, however the operands are transposed and stored', () =>
  fc.assert(
    fc.property(
      fc.tuple(length, length, length),
      fc.tuple(flag, flag, flag, flag),
      fc.constantFrom([], [1], [3], [2, 3]),
      ([m, k, n], [transposeA, transposeB, flipA, flipB], batch) => {
        const shapes = [transposeA === flipA ? [m, k] : [k, m], transposeB === flipB ? [k, n] : [n, k]];
        const swap = [...batch.keys(), batch.length + 1, batch.length];
        return expectSameAsTensorFlow(
          shapes.map((shape) => [...batch, ...shape]),
          withGradients((tf, a, b) =>
            tf.matMul(flipA ? tf.transpose(a, swap) : a, flipB ? tf.transpose(b, swap) : b, transposeA, transposeB),
          ),
        );
      },
    ),
    { seed: 1, numRuns: 50 },
  ));

test('one matrix for a whole batch', () =>
  expectSameAsTensorFlow(
    [
      [3, 4, 5],
      [5, 2],
    ],
    (tf, a, b) => tf.matMul(a, b),
  ));

test.each(['linear', 'relu', 'relu6', 'elu', 'sigmoid', 'leakyrelu', 'prelu'] as const)(
  'a fused product with %s',
  (activation) =>
    expectSameAsTensorFlow([[5, 30], [30, 4], [4], [4]], (tf, a, b, bias, preluActivationWeights) =>
      tf.fused.matMul({ a, b, bias, activation, preluActivationWeights }),
    ),
);
