// ONNX operators that work out the shape of their result.
import { sizeOf } from '../../arrays.js';
import { apply, constant, filled, integers, reshape, unreshaped, type Shape, type Wire } from './wire.js';

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

export const padShape = (shape: Shape, rank: number): Shape => [...range(rank - shape.length).fill(1), ...shape];

export function broadcastShape(shapes: readonly Shape[]): Shape {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return range(rank).map((axis) => Math.max(...shapes.map((shape) => padShape(shape, rank)[axis])));
}

/** An operator such as Add, whose inputs broadcast. */
export const elementwise = (operator: string, ...inputs: Wire[]): Wire =>
  apply(operator, inputs, { shape: broadcastShape(inputs.map((wire) => wire.shape)) });

/** 1 above zero and 0 elsewhere, in one pass: several times faster than Greater and Cast. Subnormals get a fraction. */
export const step = (x: Wire): Wire => apply('HardSigmoid', [x], {}, { alpha: { float: 3e38 }, beta: { float: 0 } });

export function transpose(wire: Wire, permutation: readonly number[]): Wire {
  const shape = permutation.map((axis) => wire.shape[axis]);
  // Axes that move together are merged, and those of length 1 left out: simpler patterns have faster kernels.
  const long = range(shape.length).filter((axis) => wire.shape[axis] > 1);
  const runs: number[][] = [];
  for (const axis of permutation.filter((axis) => long.includes(axis))) {
    const run = runs.at(-1);
    if (run && long.indexOf(axis) === long.indexOf(run.at(-1)!) + 1) run.push(axis);
    else runs.push([axis]);
  }
  if (runs.length < 2) return reshape(wire, shape);
  const stored = runs.toSorted((a, b) => a[0] - b[0]);
  if (runs.length > 2 && runs.at(-1) === stored[0]) {
    // ONNX Runtime is quick to move one axis, or whole blocks, but does both at once an element at a time.
    const rotated = [...range(shape.length).filter((axis) => !stored[0].includes(axis)), ...stored[0]];
    return transpose(
      transpose(wire, rotated),
      permutation.map((axis) => rotated.indexOf(axis)),
    );
  }
  const lengths = (groups: number[][]) => groups.map((run) => sizeOf(run.map((axis) => wire.shape[axis])));
  const perm = runs.map((run) => stored.indexOf(run));
  return reshape(apply('Transpose', [reshape(wire, lengths(stored))], { shape: lengths(runs) }, { perm }), shape);
}

export function concat(wires: readonly Wire[], axis: number): Wire {
  if (wires.length === 1) return wires[0];
  const length = wires.reduce((total, wire) => total + wire.shape[axis], 0);
  return apply('Concat', wires, { shape: wires[0].shape.with(axis, length) }, { axis });
}

export function gather(wire: Wire, indices: Wire, axis = 0): Wire {
  return apply('Gather', [wire, indices], { shape: wire.shape.toSpliced(axis, 1, ...indices.shape) }, { axis });
}

/** In a table of positions, one that lies in the padding. */
export const OUTSIDE = -1;

/** A table of positions as a constant. OUTSIDE becomes `length`: the block that `withPadding` appends. */
export const positions = (table: readonly number[], shape: Shape, length: number): Wire =>
  constant(
    table.map((position) => (position === OUTSIDE ? length : position)),
    shape,
    'int32',
  );

/** Appends one block of `fill` along `axis`. */
export const withPadding = (wire: Wire, fill = 0, axis = 0): Wire =>
  concat([wire, filled(fill, wire.shape.with(axis, 1))], axis);

/** The blocks along `axis` that a fixed table names, with `fill` for OUTSIDE. Shifts, strides and padding are all this. */
export function take(wire: Wire, table: readonly number[], { axis = 0, fill = 0 } = {}): Wire {
  const length = wire.shape[axis];
  if (table.length === length && table.every((position, i) => position === i)) return wire;
  const source = table.includes(OUTSIDE) ? withPadding(wire, fill, axis) : wire;
  return gather(source, positions(table, [table.length], length), axis);
}

export function slice(wire: Wire, starts: Shape, shape: Shape): Wire {
  if (sizeOf(shape) === sizeOf(wire.shape)) return wire;
  return apply('Slice', [wire, integers(starts), integers(starts.map((start, axis) => start + shape[axis]))], {
    shape,
  });
}

export function matMul(a: Wire, b: Wire): Wire {
  const batch = broadcastShape([a.shape.slice(0, -2), b.shape.slice(0, -2)]);
  return apply('MatMul', [a, b], { shape: [...batch, a.shape.at(-2)!, b.shape.at(-1)!] });
}

export function swapLastAxes(wire: Wire): Wire {
  const rank = wire.shape.length;
  return transpose(wire, [...range(rank - 2), rank - 1, rank - 2]);
}

export type Provider = 'cpu' | 'cuda' | 'webgpu';

/** A matrix product of transposed operands. Only on the CPU is it safe to leave the transposing to the kernel. */
export function product(provider: Provider, a: Wire, b: Wire, { transposeA = false, transposeB = false }): Wire {
  const plain = matMul(transposeA ? swapLastAxes(a) : a, transposeB ? swapLastAxes(b) : b);
  const movesData = plain.node!.inputs.some((wire, i) => unreshaped(wire) !== unreshaped([a, b][i]));
  if (provider !== 'cpu' || !movesData) return plain;
  return apply('com.microsoft.FusedMatMul', [a, b], plain, { transA: Number(transposeA), transB: Number(transposeB) });
}

/** The sum over axis 0, as a product with a row of ones, which is much faster than ReduceSum on that axis. */
export function sumRows(wire: Wire): Wire {
  const [rows, ...shape] = wire.shape;
  return reshape(rows === 1 ? wire : matMul(filled(1, [1, rows]), reshape(wire, [rows, -1])), shape);
}
