// Kernels that make, rearrange or pick elements without doing arithmetic on them.
import { sizeOf } from '../../arrays.js';
import { tf } from '../../tensorflow-js.js';
import { concat, gather, matMul, range, slice, take } from '../graph/operators.js';
import { apply, constant, integers, reshape, scalar, type ElementType, type Shape } from '../graph/wire.js';
import {
  alongAxis,
  arranged,
  compact,
  leadingOrder,
  permute,
  reshaped,
  transposed,
  uniform,
  valueOf,
  type Value,
} from '../value.js';
import { add, cast, multiply, pointwise } from './elementwise.js';
import { axisOf, unsupported, type Lowerings } from './lowering.js';

function sliced(x: Value, starts: Shape, shape: Shape): Value {
  return (
    x.crop?.(starts, shape) ??
    valueOf(slice(arranged(x, x.order), permute(starts, x.order), permute(shape, x.order)), x.order)
  );
}

function split(x: Value, axis: number, lengths: readonly number[]): Value[] {
  let end = 0;
  return lengths.map((length) =>
    sliced(x, x.shape.map(() => 0).with(axis, (end += length) - length), x.shape.with(axis, length)),
  );
}

function joined(values: readonly Value[], axis: number): Value {
  const order = leadingOrder(values);
  return valueOf(
    concat(
      values.map((value) => arranged(value, order)),
      order.indexOf(axis),
    ),
    order,
  );
}

const withNewAxis = (x: Value, axis: number) => reshaped(x, x.shape.toSpliced(axisOf(axis, x.shape.length + 1), 0, 1));

/** Rows of 0 and 1, one for each index. */
function oneHot(indices: Value, depth: number): Value {
  const classes = valueOf(constant(range(depth), [depth], 'int32'));
  return cast(pointwise('Equal', [withNewAxis(indices, -1), classes], 'bool'), 'float32');
}

function tiled(x: Value, repeats: Shape): Value {
  const shape = x.shape.map((length, axis) => length * repeats[axis]);
  // Axes that only repeat already need no copies.
  const copies = repeats.map((count, axis) => (x.stored[axis] === 1 ? 1 : count));
  const stored = x.stored.map((length, axis) => length * copies[axis]);
  const wire =
    sizeOf(copies) === 1
      ? x.wire
      : apply('Tile', [compact(x), integers(permute(copies, x.order))], { shape: permute(stored, x.order) });
  return { shape, wire, order: x.order, stored };
}

export const MOVEMENT: Lowerings = {
  Fill: (_, { shape, value, dtype = 'float32' }: { shape: Shape; value: number; dtype?: ElementType }) =>
    uniform(value, shape, dtype),
  ZerosLike: ({ x }) => uniform(0, x.shape, x.wire.type),
  OnesLike: ({ x }) => uniform(1, x.shape, x.wire.type),
  Range: (_, { start, stop, step, dtype }: { start: number; stop: number; step: number; dtype: ElementType }) => {
    const stride = stop < start && step === 1 ? -1 : step;
    const values = range(Math.ceil((stop - start) / stride)).map((i) => start + i * stride);
    return valueOf(constant(values, [values.length], dtype));
  },
  OneHot: (
    { indices },
    { depth, onValue, offValue, dtype }: { depth: number; onValue: number; offValue: number; dtype: ElementType },
  ) => cast(add(multiply(oneHot(indices, depth), onValue - offValue), offValue), dtype),

  Identity: ({ x }) => x,
  Reshape: ({ x }, { shape }: { shape: number[] }) => {
    const lengths = tf.util.inferFromImplicitShape(shape, sizeOf(x.shape));
    return reshaped(x, lengths);
  },
  ExpandDims: ({ input }, { dim }: { dim: number }) => withNewAxis(input, dim),
  Transpose: ({ x }, { perm }: { perm: number[] }) => transposed(x, perm),
  Tile: ({ x }, { reps }: { reps: Shape }) => tiled(x, reps),
  Reverse: ({ x }, { dims }: { dims: number | number[] }) =>
    tf.util
      .parseAxisParam(dims, [...x.shape])
      .reduce(
        (value, axis) => alongAxis(value, axis, (wire, at) => take(wire, range(x.shape[axis]).reverse(), { axis: at })),
        x,
      ),

  Concat: (values, { axis }: { axis: number }) => joined(Object.values(values), axisOf(axis, values[0].shape.length)),
  Pack: (values, { axis }: { axis: number }) =>
    joined(
      Object.values(values).map((value) => withNewAxis(value, axis)),
      axisOf(axis, values[0].shape.length + 1),
    ),
  Slice: ({ x }, { begin, size }: { begin: number | number[]; size?: number | number[] }) => {
    const [starts, shape] = tf.slice_util.parseSliceParams(x as never, begin, size);
    tf.slice_util.assertParamsValid(x as never, starts, shape);
    return sliced(x, starts, shape);
  },
  SplitV: ({ x }, { numOrSizeSplits, axis }: { numOrSizeSplits: number | number[]; axis: number }) => {
    const at = axisOf(axis, x.shape.length);
    return split(x, at, tf.backend_util.prepareSplitSize(x as never, numOrSizeSplits, at));
  },
  Unpack: ({ value }, { axis }: { axis: number }) => {
    const at = axisOf(axis, value.shape.length);
    return split(value, at, range(value.shape[at]).fill(1)).map((part) => reshaped(part, value.shape.toSpliced(at, 1)));
  },
  PadV2: ({ x }, { paddings, constantValue: fill }: { paddings: [number, number][]; constantValue: number }) => {
    const [before, after] = [0, 1].map((side) => paddings.map((pair) => pair[side]));
    const shape = x.shape.map((length, axis) => before[axis] + length + after[axis]);
    const widths = integers([...permute(before, x.order), ...permute(after, x.order)]);
    const wire = apply('Pad', [arranged(x, x.order), widths, scalar(fill, x.wire.type)], {
      shape: permute(shape, x.order),
    });
    return { ...valueOf(wire, x.order), border: { source: x, before, fill } };
  },

  GatherV2: ({ x, indices }, { axis, batchDims }: { axis: number; batchDims?: number }) =>
    batchDims
      ? unsupported('GatherV2 with batchDims')
      : valueOf(gather(arranged(x), arranged(indices), axisOf(axis, x.shape.length))),
  // A product with one-hot rows adds in a fixed order on every device, which a scatter does not.
  UnsortedSegmentSum: ({ x, segmentIds }, { numSegments }: { numSegments: number }) => {
    const count = sizeOf(segmentIds.shape);
    const members = arranged(oneHot(reshaped(segmentIds, [count]), numSegments), [1, 0]);
    const sums = matMul(members, reshape(arranged(cast(x, 'float32')), [count, -1]));
    return cast(valueOf(reshape(sums, [numSegments, ...x.shape.slice(segmentIds.shape.length)])), x.wire.type);
  },
};
