import {
  advance,
  assemble,
  doWhile,
  F32,
  f32x4,
  f64x2,
  get,
  isBelow,
  load,
  set,
  store,
  sumOfLanes,
  VECTOR_BYTES,
  type Kernel,
} from './assembler.js';

/** A panel interleaves as many rows as fill these bytes: value 0 of each, then value 1 of each, and so on. */
export const PANEL_BYTES = 2 * VECTOR_BYTES;
export const TILE_ROWS = 4;
/** `squaredGap` takes a multiple of this many values. */
export const GAP_STEP = 16;
/** The most that a float32 operation is out by: as a share, and outright when it underflows. */
export const ROUNDING = 2 ** -24;
export const UNDERFLOW = 2 ** -149;

/** All arguments are byte addresses. */
export interface Kernels {
  /** The dot products of `TILE_ROWS` rows of one panel with every row of another, each summed in order. */
  readonly tile32: (left: number, right: number, rightEnd: number, out: number) => void;
  readonly tile64: Kernels['tile32'];
  /** ‖a − b‖² in float32. */
  readonly squaredGap: (a: number, b: number, bEnd: number) => number;
}

const times = <Item>(length: number, item: (index: number) => Item) => Array.from({ length }, (_, i) => item(i));

function tile({ bytes, spread, add, mul }: typeof f32x4): Kernel {
  const [left, right, rightEnd, out, factor, halves, sums] = [0, 1, 2, 3, 4, 5, 7];
  const accumulate = (sum: number, half: number) => set(sum, add(get(sum), mul(get(factor), get(halves + half))));
  const step = [
    times(2, (half) => set(halves + half, load(right, half * VECTOR_BYTES))),
    times(TILE_ROWS, (row) => [
      set(factor, spread(left, row * bytes)),
      times(2, (half) => accumulate(sums + 2 * row + half, half)),
    ]),
    advance(left, PANEL_BYTES),
    advance(right, PANEL_BYTES),
  ];
  const write = times(2 * TILE_ROWS, (sum) => store(out, sum * VECTOR_BYTES, get(sums + sum)));
  return { parameters: 4, vectors: 3 + 2 * TILE_ROWS, body: [doWhile(step, isBelow(right, rightEnd)), write] };
}

function squaredGap(): Kernel {
  const { add, sub, mul, bytes } = f32x4;
  const [a, b, bEnd, gap, sums] = [0, 1, 2, 3, 4];
  const step = [
    times(4, (part) => [
      set(gap, sub(load(a, part * VECTOR_BYTES), load(b, part * VECTOR_BYTES))),
      set(sums + part, add(get(sums + part), mul(get(gap), get(gap)))),
    ]),
    advance(a, GAP_STEP * bytes),
    advance(b, GAP_STEP * bytes),
  ];
  const total = set(gap, add(add(get(sums), get(sums + 1)), add(get(sums + 2), get(sums + 3))));
  return { parameters: 3, vectors: 5, result: F32, body: [doWhile(step, isBelow(b, bEnd)), total, sumOfLanes(gap)] };
}

export const kernelBytes = () => assemble({ tile32: tile(f32x4), tile64: tile(f64x2), squaredGap: squaredGap() });
