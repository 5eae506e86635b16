import { sizeOf } from '../../arrays.js';
import { tf } from '../../tensorflow-js.js';
import { matMul, type Provider } from '../graph/operators.js';
import { apply, filled, integers, reshape, scalar, unreshaped, type Wire } from '../graph/wire.js';
import { alongAxis, arranged, reshaped, valueOf, type Value } from '../value.js';
import { cast, divide, pointwise, subtract } from './elementwise.js';
import { axisOf, type Lowering, type Lowerings } from './lowering.js';

/** Reduces the middle axis of an [outer, length, inner] wire. */
type Reducer = (wire: Wire, provider: Provider) => Wire;

const reducer =
  (operator: string): Reducer =>
  (wire) => {
    // Left in, a last axis of length 1 selects a kernel that is fifty times slower.
    const shape = wire.shape[2] === 1 ? wire.shape.slice(0, 2) : wire.shape;
    return apply(operator, [reshape(wire, shape), integers([1])], { shape: shape.with(1, 1) });
  };

/** The two factors of `wire`, if it is their product with no broadcasting. */
function factorsOf(wire: Wire): readonly Wire[] | undefined {
  const { node } = unreshaped(wire);
  const isPlainProduct =
    node?.operator === 'Mul' && node.inputs.every(({ shape }) => sizeOf(shape) === sizeOf(wire.shape));
  return isPlainProduct ? node.inputs : undefined;
}

/** Rows shorter than this cost more in calls than a dot product saves in passes. */
const SHORTEST_DOT_PRODUCT = 512;

const sumMiddle: Reducer = (wire, provider) => {
  const [outer, length, inner] = wire.shape;
  if (provider !== 'cpu' || wire.type !== 'float32') return reducer('ReduceSum')(wire, provider);
  // On the CPU, ReduceSum is quick only along the innermost axis.
  if (inner > 1) return matMul(filled(1, [1, length]), wire);
  const factors = length >= SHORTEST_DOT_PRODUCT && factorsOf(wire);
  if (!factors) return reducer('ReduceSum')(wire, provider);
  const [a, b] = factors.map((factor) => reshape(factor, [outer, 1, length]));
  return apply('com.microsoft.FusedMatMul', [a, b], { shape: [outer, 1, 1] }, { transB: 1 });
};

/** Reduces each run of neighbouring axes in turn, innermost first. The reduced axes stay, with length 1. */
function reduce(x: Value, axes: readonly number[], reduceMiddle: Reducer, provider: Provider): Value {
  let wire = arranged(x, x.order);
  const lengths = [...wire.shape];
  for (let end = lengths.length; end > 0; end--) {
    let start = end;
    while (start > 0 && (axes.includes(x.order[start - 1]) || lengths[start - 1] === 1)) start--;
    const length = sizeOf(lengths.slice(start, end));
    if (length === 1) continue;
    wire = reduceMiddle(reshape(wire, [-1, length, sizeOf(lengths.slice(end))]), provider);
    lengths.fill(1, start, end);
  }
  return valueOf(reshape(wire, lengths), x.order);
}

const sum = (x: Value, axes: readonly number[], provider: Provider) => reduce(x, axes, sumMiddle, provider);

/** The reduced axes stay, with length 1. */
export const mean = (x: Value, axes: readonly number[], provider: Provider): Value =>
  divide(sum(cast(x, 'float32'), axes, provider), sizeOf(axes.map((axis) => x.shape[axis])));

function reduction(compute: (x: Value, axes: number[], provider: Provider) => Value): Lowering {
  return (
    { x },
    { axis, reductionIndices, keepDims }: { axis?: number[]; reductionIndices?: number[]; keepDims?: boolean },
    provider,
  ) => {
    const axes = tf.util.parseAxisParam((axis ?? reductionIndices)!, [...x.shape]);
    const result = compute(x, axes, provider);
    return keepDims
      ? result
      : reshaped(
          result,
          x.shape.filter((_, axis) => !axes.includes(axis)),
        );
  };
}

const plain = (operator: string) => reduction((x, axes, provider) => reduce(x, axes, reducer(operator), provider));

const logical = (operator: string) =>
  reduction((x, axes, provider) => cast(reduce(cast(x, 'float32'), axes, reducer(operator), provider), 'bool'));

const position = (operator: string) =>
  reduction((x, [axis]) =>
    cast(
      alongAxis(x, axis, (wire, at) =>
        apply(operator, [wire], { shape: wire.shape.with(at, 1), type: 'int64' }, { axis: at }),
      ),
      'int32',
    ),
  );

export const REDUCTION: Lowerings = {
  Sum: reduction(sum),
  Mean: reduction(mean),
  Max: plain('ReduceMax'),
  Min: plain('ReduceMin'),
  Prod: plain('ReduceProd'),
  Any: logical('ReduceMax'),
  All: logical('ReduceMin'),
  ArgMax: position('ArgMax'),
  ArgMin: position('ArgMin'),
  Softmax: ({ logits }, { dim }: { dim: number }, provider) => {
    const axes = [axisOf(dim, logits.shape.length)];
    const weights = pointwise('Exp', [subtract(logits, reduce(logits, axes, reducer('ReduceMax'), provider))]);
    return divide(weights, sum(weights, axes, provider));
  },
  Cumsum: ({ x }, { axis, exclusive, reverse }: { axis: number; exclusive: boolean; reverse: boolean }) =>
    alongAxis(x, axisOf(axis, x.shape.length), (wire, at) =>
      apply('CumSum', [wire, scalar(at, 'int32')], {}, { exclusive: Number(exclusive), reverse: Number(reverse) }),
    ),
};
