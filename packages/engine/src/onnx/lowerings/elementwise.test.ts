import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { definitionOf, expectSameAsTensorFlow, onnxProgram, withGradients } from '../../testing/compare.js';

const ANY_INPUT =
  'abs neg sign atan ceil cos cosh elu erf exp expm1 floor round selu sigmoid sin sinh softplus square step tanh relu relu6 leakyRelu';
const UNIT_INTERVAL = 'acos asin log log1p reciprocal rsqrt sqrt tan';

test.each(ANY_INPUT.split(' '))('%s and its gradient', (name) =>
  expectSameAsTensorFlow(
    [[5, 7]],
    withGradients((tf, x) => tf[name](tf.mul(tf.transpose(x), 4))),
  ),
);

test.each(UNIT_INTERVAL.split(' '))('%s and its gradient', (name) =>
  expectSameAsTensorFlow(
    [[5, 7]],
    withGradients((tf, x) => tf[name](tf.sigmoid(x))),
  ),
);

test.each([
  ['log1p', Math.log1p],
  ['expm1', Math.expm1],
  ['softplus', (x) => Math.log1p(Math.exp(x))],
])('%s keeps its digits where the result is tiny or large', async (name, exact) => {
  const x = Float32Array.of(1e-20, 1e-7, -1e-4, 0.019, 0.021, 80, name === 'softplus' ? -50 : 1);
  const program = await onnxProgram(definitionOf([[x.length]], (tf, x) => tf[name](x)));
  const { 0: y } = await program.run({ 0: x });
  x.forEach((value, i) => expect(y[i] / exact(value)).toBeCloseTo(1, 4));
});

/** Two shapes that broadcast, and an order to store the first in. */
const broadcasting = fc
  .array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.boolean(), fc.boolean(), fc.nat()), { maxLength: 4 })
  .chain((axes) =>
    fc.nat(axes.length).map((dropped) => ({
      a: axes.map(([length, repeats]) => (repeats ? 1 : length)),
      b: axes.map(([length, , repeats]) => (repeats ? 1 : length)).slice(dropped),
      order: [...axes.keys()].sort((i, j) => axes[i][3] - axes[j][3]),
    })),
  );

test.each(['add', 'sub', 'mul', 'div', 'maximum', 'minimum', 'squaredDifference', 'pow'])(
  '%s broadcasts in any layout',
  (name) =>
    fc.assert(
      fc.property(broadcasting, ({ a, b, order }) =>
        expectSameAsTensorFlow([order.map((axis) => a[axis]), b], (tf, stored, y) => {
          const x = tf.transpose(
            stored,
            a.map((_, axis) => order.indexOf(axis)),
          );
          // Of these, TensorFlow.js's gradients of the last four do not undo a broadcast.
          const operands = ['add', 'sub', 'mul', 'div'].includes(name)
            ? [x, y]
            : [tf.add(x, tf.zerosLike(y)), tf.add(y, tf.zerosLike(x))];
          const compute = withGradients((tf, x, y) => tf[name](tf.exp(x), tf.exp(tf.tanh(y))));
          return [tf[name](tf.exp(x), tf.exp(y)), ...[compute(tf, ...operands)].flat()];
        }),
      ),
      { seed: 2, numRuns: 15 },
    ),
);

test('comparisons, logic and selection', () =>
  expectSameAsTensorFlow([[4, 5], [5]], (tf, x, y) => {
    const [a, b] = [tf.round(x), tf.round(y)];
    const [p, q] = [tf.greater(a, b), tf.less(x, 0.5)];
    return [
      ...['equal', 'notEqual', 'greater', 'greaterEqual', 'less', 'lessEqual'].map((name) => tf[name](a, b)),
      tf.logicalAnd(p, q),
      tf.logicalOr(p, q),
      tf.logicalNot(p),
      tf.where(p, x, y),
      tf.isNaN(tf.log(x)),
      tf.isFinite(tf.div(1, a)),
      tf.cast(tf.mul(x, 3), 'int32'),
      tf.cast(a, 'bool'),
      tf.step(x, 0.25),
    ];
  }));

test('clipping, PReLU and sums of several', () =>
  expectSameAsTensorFlow(
    [[4, 5], [5]],
    withGradients((tf, x, alpha) => tf.addN([tf.clipByValue(x, -0.5, 1), tf.prelu(x, alpha), x])),
  ));

test('adding zeros or multiplying by ones still broadcasts', () =>
  expectSameAsTensorFlow([[3]], (tf, x) => [
    tf.add(tf.zeros([2, 3]), x),
    tf.mul(x, tf.ones([4, 1])),
    tf.sub(0, x),
    tf.div(1, x),
  ]));
