import { InputError } from '@radioprint/core';
import { formatShape, product } from '../bursts.js';
import type { Bytes } from '../io/bytes.js';
import { damaged } from '../io/errors.js';
import { allocate } from '../io/pool.js';
import { MAX_AXES } from '../limits.js';
import { decodeNumbers, type NumberType, type Values } from './elements.js';

interface Described {
  /** Its path in the file, such as `capture.raw` or `frames.3`. */
  readonly name: string;
  /** As the program that wrote it shows it: MATLAB's order for a MAT file, NumPy's for the rest. */
  readonly shape: readonly number[];
  readonly type: string;
}

/** `count[axis]` elements from `start[axis]`, along each axis. */
export interface Box {
  readonly start: readonly number[];
  readonly count: readonly number[];
}

export interface NumericVariable extends Described {
  readonly kind: 'numeric';
  readonly complex: boolean;
  /** Whether the first axis varies fastest in what `read` returns. */
  readonly columnMajor: boolean;
  /** MATLAB has no convention for which axis counts examples. */
  readonly matlab?: boolean;
  /** The shape of the blocks that the file compresses, each of which is expanded whole. */
  readonly chunk?: readonly number[];
  /** The real and imaginary parts, where the file keeps them apart. */
  readonly parts?: readonly [NumericVariable, NumericVariable];
  /** The caller owns the result. */
  read(box: Box): Promise<Values>;
}

export interface TextVariable extends Described {
  readonly kind: 'text';
  read(): Promise<string[]>;
}

/** Listed so that a message can say why it is of no use. */
export interface OtherVariable extends Described {
  readonly kind: 'other';
}

/** An array in a file. Its elements are read only when asked for. */
export type Variable = NumericVariable | TextVariable | OtherVariable;

export const describeVariable = ({ name, shape, type }: Variable) => `${name || 'array'} ${formatShape(shape)} ${type}`;

export const wholeOf = ({ shape }: Pick<Described, 'shape'>): Box => ({ start: shape.map(() => 0), count: shape });

export const childName = (parent: string, child: string | number) => (parent ? `${parent}.${child}` : `${child}`);

export function checkShape(shape: readonly unknown[]): asserts shape is number[] {
  if (shape.length > MAX_AXES) throw new InputError(`An array has ${shape.length} axes; the limit is ${MAX_AXES}.`);
  if (!shape.every((size) => Number.isSafeInteger(size) && (size as number) >= 0)) {
    throw damaged('the shape of an array is not a list of sizes');
  }
}

export function checkStoredSize(shape: readonly number[], itemBytes: number, storedBytes: number): void {
  const needed = product(shape) * itemBytes;
  if (needed <= storedBytes) return;
  throw damaged(`an array of shape ${formatShape(shape)} needs ${needed} bytes, and ${storedBytes} are there`);
}

/** Elements from one index to the next, along each axis. */
export function stridesOf(shape: readonly number[], columnMajor: boolean): number[] {
  return shape.map((_, axis) => product(columnMajor ? shape.slice(0, axis) : shape.slice(axis + 1)));
}

/** The offset of every index of an array of shape `count`, last axis fastest. */
export function offsetsOf(count: readonly number[], strides: readonly number[]): Float64Array {
  const offsets = new Float64Array(product(count));
  let filled = Math.min(1, offsets.length);
  for (let axis = count.length - 1; axis >= 0; axis--) {
    for (let i = filled; i < filled * count[axis]; i++) offsets[i] = offsets[i - filled] + strides[axis];
    filled *= count[axis];
  }
  return offsets;
}

/** A packed array of items of `itemBytes` each. */
export interface Packing {
  readonly shape: readonly number[];
  readonly columnMajor: boolean;
  readonly itemBytes: number;
}

/** Under this many bytes, skipping a gap costs more than reading it. */
const SHORT_GAP_BYTES = 1024;
const BLOCK_BYTES = 2 ** 16;

/** The items of `box`, in storage order, with one read for each run of neighbours. */
export function readBox(bytes: Bytes, { shape, columnMajor, itemBytes }: Packing, box: Box): Buffer {
  const slowestFirst = (list: readonly number[]) => [...(columnMajor ? list.toReversed() : list), itemBytes];
  const [sizes, count] = [slowestFirst(shape), slowestFirst(box.count)];
  const strides = stridesOf(sizes, false);
  const origin = slowestFirst(box.start).reduce(
    (sum, at, axis) => sum + (axis < shape.length ? at * strides[axis] : 0),
    0,
  );
  const target = allocate(product(count));
  if (target.length === 0) return target;

  const cut = Math.max(
    0,
    count.findLastIndex((size, axis) => size !== sizes[axis]),
  );
  const run = count[cut] * strides[cut];
  const offsets = offsetsOf(count.slice(0, cut), strides);
  const end = origin + offsets[offsets.length - 1] + run;
  if (offsets.length > 1 && offsets[1] - run < SHORT_GAP_BYTES && run < SHORT_GAP_BYTES) {
    let [block, blockStart]: [Buffer, number] = [Buffer.alloc(0), 0];
    for (let i = 0, to = 0; i < offsets.length; i++) {
      const position = origin + offsets[i];
      if (position + run > blockStart + block.length) {
        [block, blockStart] = [bytes.read(position, Math.min(BLOCK_BYTES, end - position)), position];
      }
      for (let from = position - blockStart, stop = from + run; from < stop;) target[to++] = block[from++];
    }
  } else {
    offsets.forEach((offset, i) => bytes.readInto(target.subarray(i * run, (i + 1) * run), origin + offset));
  }
  return target;
}

export const readNumbers = (bytes: Bytes, packing: Packing, type: NumberType, box: Box) =>
  decodeNumbers(readBox(bytes, packing, box), type);

/** Computes on the first call only. */
export function once<Result>(compute: () => Result): () => Result {
  let cached: { result: Result } | undefined;
  return () => (cached ??= { result: compute() }).result;
}
