// The float64 kernels add in the order that a plain loop would, and WebAssembly fixes how each step rounds, so their
// results are the same on every processor. Those in float32 only rule candidates out, with a margin for their error.
import { times } from '../arrays.js';
import {
  advance,
  anyTrue,
  assemble,
  f32x4,
  f64x2,
  I32,
  kernel,
  load,
  plus,
  returnIf,
  set,
  store,
  until,
  VECTOR_BYTES,
  type Code,
  type Local,
} from './assembler.js';

/** A panel interleaves this many rows: value 0 of each, then value 1 of each, and so on. */
export const PANEL_ROWS = 4;
const PANEL_BYTES = PANEL_ROWS * f64x2.bytes;
/** `rowGaps` takes a multiple of this many values. */
export const GAP_STEP = 16;
/** `project` gives this many values, and a point of `pointGaps` has as many. */
export const COORDINATES = 16;
/** Points lie in blocks: coordinate 0 of each of this many, then coordinate 1 of each, and so on. */
export const BLOCK_POINTS = 16;
/** The most that a float32 operation is out by: as a share, and outright when it underflows. */
export const ROUNDING = 2 ** -24;
export const UNDERFLOW = 2 ** -149;

/** The arguments are in bytes, and no range may be empty. */
export interface Kernels {
  /** The float64 dot products of every row of one panel with every row of another. */
  readonly tile: (left: number, right: number, rightEnd: number, out: number) => void;
  /** The float64 dot products of a vector with `COORDINATES` interleaved axes. */
  readonly project: (vector: number, vectorEnd: number, axes: number, out: number) => void;
  /** One pass of `Rotations`, in float64. `from` ends after eight strides. */
  readonly mix: (from: number, strideEnd: number, stride: number, signs: number, to: number) => void;
  /** Writes each row's squared distance from the vector at address 0, in float32, over a stretch of their bytes. */
  readonly rowGaps: (row: number, rowBytes: number, from: number, to: number, out: number, outEnd: number) => void;
  /** Writes each point's squared distance from a target, in float32, and lowers the four lanes at `least` to them. */
  readonly pointGaps: (blocks: number, target: number, out: number, outEnd: number, least: number) => void;
  /** The first four float32 values of which one is not above that at `bar`, or else `end`. */
  readonly firstWithin: (at: number, end: number, bar: number) => number;
}

type Lanes = typeof f32x4 | typeof f64x2;

const addProduct = ({ add, mul }: Lanes, sum: Local, a: Code, b: Code) => set(sum, add(sum, mul(a, b)));
const storeAll = (out: Local, values: Code[]) => values.map((value, i) => store(out, i * VECTOR_BYTES, value));

const tile = () =>
  kernel(4, ([left, right, rightEnd, out], vectors) => {
    const [[factor], halves, sums] = [vectors(1), vectors(2), vectors(2 * PANEL_ROWS)];
    const step = [
      halves.map((half, i) => set(half, load(right, i * VECTOR_BYTES))),
      times(PANEL_ROWS, (row) => [
        set(factor, f64x2.spread(left, row * f64x2.bytes)),
        halves.map((half, i) => addProduct(f64x2, sums[2 * row + i], factor, half)),
      ]),
      advance(left, PANEL_BYTES),
      advance(right, PANEL_BYTES),
    ];
    return [until(right, rightEnd, step), storeAll(out, sums)];
  });

const project = () =>
  kernel(4, ([vector, vectorEnd, axes, out], vectors) => {
    const [[value], sums] = [vectors(1), vectors(COORDINATES / 2)];
    const step = [
      set(value, f64x2.spread(vector)),
      sums.map((sum, i) => addProduct(f64x2, sum, value, load(axes, i * VECTOR_BYTES))),
      advance(vector, f64x2.bytes),
      advance(axes, COORDINATES * f64x2.bytes),
    ];
    return [until(vector, vectorEnd, step), storeAll(out, sums)];
  });

/** Two eights at a time, one in each lane. */
const mix = () =>
  kernel(5, ([from, strideEnd, stride, signs, to], vectors) => {
    const { add, sub, mul, zip } = f64x2;
    const [[before], values] = [vectors(1), vectors(8)];
    const addressOf = (k: number): Code => (k === 0 ? from : plus(addressOf(k - 1), stride));
    const butterfly = (a: Local, b: Local) => [set(before, a), set(a, add(before, b)), set(b, sub(before, b))];
    return until(from, strideEnd, [
      values.map((value, k) => set(value, mul(load(addressOf(k)), load(signs, k * VECTOR_BYTES)))),
      [1, 2, 4].map((gap) => values.map((value, k) => (k & gap ? [] : butterfly(value, values[k + gap])))),
      storeAll(
        to,
        times(8, (i) => zip(i >> 2, values[2 * (i & 3)], values[2 * (i & 3) + 1])),
      ),
      advance(from, VECTOR_BYTES),
      advance(signs, 8 * VECTOR_BYTES),
      advance(to, 8 * VECTOR_BYTES),
    ]);
  });

const addSquaredGap = (sum: Local, gap: Local, a: Code, b: Code) => [
  set(gap, f32x4.sub(a, b)),
  addProduct(f32x4, sum, gap, gap),
];

const rowGaps = () =>
  kernel(6, ([row, rowBytes, from, to, out, outEnd], vectors, at) => {
    const { add, bytes, storeSum } = f32x4;
    const [zero, gap, ...sums] = vectors(6);
    const step = [
      sums.map((sum, i) => addSquaredGap(sum, gap, load(plus(row, at), i * VECTOR_BYTES), load(at, i * VECTOR_BYTES))),
      advance(at, GAP_STEP * bytes),
    ];
    return until(out, outEnd, [
      sums.map((sum) => set(sum, zero)),
      set(at, from),
      until(at, to, step),
      set(gap, add(add(sums[0], sums[1]), add(sums[2], sums[3]))),
      storeSum(out, gap),
      set(row, plus(row, rowBytes)),
      advance(out, bytes),
    ]);
  });

const pointGaps = () =>
  kernel(5, ([blocks, target, out, outEnd, least], vectors) => {
    const [zero, aim, gap, lowest, ...sums] = vectors(4 + BLOCK_POINTS / 4);
    const rowBytes = BLOCK_POINTS * f32x4.bytes;
    const step = [
      sums.map((sum) => set(sum, zero)),
      times(COORDINATES, (k) => [
        set(aim, f32x4.spread(target, k * f32x4.bytes)),
        sums.map((sum, i) => addSquaredGap(sum, gap, aim, load(blocks, k * rowBytes + i * VECTOR_BYTES))),
      ]),
      storeAll(out, sums),
      sums.map((sum) => set(lowest, f32x4.least(lowest, sum))),
      advance(blocks, COORDINATES * rowBytes),
      advance(out, rowBytes),
    ];
    return [set(lowest, load(least)), until(out, outEnd, step), store(least, 0, lowest)];
  });

const firstWithin = () =>
  kernel(
    3,
    ([at, end, bar], vectors) => {
      const [bars] = vectors(1);
      const step = [returnIf(anyTrue(f32x4.isNotAbove(load(at), bars)), at), advance(at, VECTOR_BYTES)];
      return [set(bars, f32x4.spread(bar)), until(at, end, step), at];
    },
    I32,
  );

export const kernelBytes = () =>
  assemble({
    tile: tile(),
    project: project(),
    mix: mix(),
    rowGaps: rowGaps(),
    pointGaps: pointGaps(),
    firstWithin: firstWithin(),
  } satisfies Record<keyof Kernels, unknown>);
