import * as fc from 'fast-check';
import type { Tensor, TensorFlow } from '../engine.js';
import { expectSameAsTensorFlow } from './compare.js';

/** Compares with TensorFlow.js on tensors of random shape that are stored in a random order, with one axis picked. */
export function expectInEveryLayout(
  compute: (tf: TensorFlow, x: Tensor, axis: number) => Tensor | Tensor[],
  numRuns = 20,
): Promise<void> {
  const axes = fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), fc.nat()), { minLength: 1, maxLength: 4 });
  return fc.assert(
    fc.property(axes, fc.nat(), (axes, pick) => {
      const permutation = [...axes.keys()].sort((a, b) => axes[a][1] - axes[b][1]);
      return expectSameAsTensorFlow([axes.map(([length]) => length)], (tf, x) =>
        compute(tf, tf.transpose(x, permutation), pick % axes.length),
      );
    }),
    { seed: 4, numRuns },
  );
}
