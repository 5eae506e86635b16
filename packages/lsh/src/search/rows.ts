import { withRoom } from '../arrays.js';
import { GAP_STEP, ROUNDING } from '../simd/kernels.js';
import { Workspace } from '../simd/workspace.js';
import { squaredDistance } from './distance.js';

const VALUE_BYTES = 4;
/** A workspace takes gigabytes of addresses, of which a process has only so many. Fewer values do without. */
const LEAST_IN_WORKSPACE = 1 << 12;
/** The kernels' addresses have 32 bits. */
const MOST_IN_WORKSPACE = 1e9;
/** Values between one look at the limit and the next. */
const STRETCH = 256;
/** Rows for each call of a kernel. */
const BATCH = 64;
/** What is sure of a stretch's sum, whose longest chain of roundings is under 32. */
const KEPT = 1 - 32 * ROUNDING;
/** A smaller sum may have lost more than that to underflow. */
const LEAST_TRUSTED = 1e-30;

const isTrusted = (sum: number) => sum > LEAST_TRUSTED && sum < Infinity;

/** The largest share by which a least square that was not cut short falls below the true one. */
export const LEAST_SQUARE_ERROR = 64 * ROUNDING;

/** The memory of some vectors. Where vector instructions can reach it, they rule out far rows cheaply. */
export class Rows {
  data: Float32Array = new Float32Array(0);
  private workspace?: Workspace;
  /** What the workspace holds ahead of `data`: a copy of the target, and the kernel's sums. */
  private head: Float32Array = new Float32Array(0);
  private target: Float32Array = new Float32Array(0);
  private isRefused = false;

  constructor(readonly dimensions: number) {}

  /** Whether `leastSquare` is quicker than an exact distance. */
  get isQuick(): boolean {
    return this.workspace !== undefined;
  }

  /** Views of `data` do not outlast it. */
  reserve(rows: number): void {
    const length = rows * this.dimensions;
    if (length <= this.data.length) return;
    const isWorthwhile = length >= LEAST_IN_WORKSPACE && this.dimensions >= GAP_STEP;
    if (isWorthwhile && !this.isRefused && this.growWorkspace(length)) return;
    this.data = withRoom(this.data, length);
    this.workspace = undefined;
    this.head = new Float32Array(0);
  }

  /** For the least squares, until the next `reserve`. It keeps the array. */
  aimAt(target: Float32Array): void {
    this.target = target;
    if (this.workspace) this.head.set(target);
  }

  /** The row's squared distance from the target, or a hair less. It stops early once that is above `limit`. */
  leastSquare(row: number, limit: number): number {
    const { workspace, dimensions, head } = this;
    if (!workspace) return squaredDistance(this.data, row * dimensions, this.target, limit);
    let sum = 0;
    for (let from = 0; from + GAP_STEP <= dimensions && KEPT * sum <= limit; from += STRETCH) {
      this.sumStretch(workspace, row, 1, from);
      sum += head[dimensions];
    }
    return this.finish(row, sum, limit);
  }

  /** Of the first `count` rows, none cut short. */
  leastSquares(count: number, out: Float64Array): void {
    const { workspace, dimensions, head } = this;
    out.fill(0, 0, count);
    for (let first = 0; workspace && first < count; first += BATCH) {
      const rows = Math.min(BATCH, count - first);
      for (let from = 0; from + GAP_STEP <= dimensions; from += STRETCH) {
        this.sumStretch(workspace, first, rows, from);
        for (let i = 0; i < rows; i++) out[first + i] += head[dimensions + i];
      }
    }
    const isWhole = dimensions % GAP_STEP === 0;
    for (let row = 0; row < count; row++) {
      out[row] = isWhole && isTrusted(out[row]) ? KEPT * out[row] : this.finish(row, out[row], Infinity);
    }
  }

  private sumStretch({ kernels }: Workspace, row: number, rows: number, from: number): void {
    const { dimensions } = this;
    const to = Math.min(from + STRETCH, dimensions - (dimensions % GAP_STEP));
    const rowBytes = dimensions * VALUE_BYTES;
    const start = (this.head.length + row * dimensions) * VALUE_BYTES;
    kernels.rowGaps(start, rowBytes, from * VALUE_BYTES, to * VALUE_BYTES, rowBytes, rowBytes + rows * VALUE_BYTES);
  }

  /** Adds the values that the kernel leaves, or measures exactly if float32 could not. */
  private finish(row: number, sum: number, limit: number): number {
    const { dimensions, data, target } = this;
    if (!isTrusted(sum)) return squaredDistance(data, row * dimensions, target, limit);
    for (let i = dimensions - (dimensions % GAP_STEP); i < dimensions; i++) {
      sum += (data[row * dimensions + i] - target[i]) ** 2;
    }
    return KEPT * sum;
  }

  private growWorkspace(length: number): boolean {
    const ahead = this.dimensions + BATCH;
    // Pages cost nothing until they are written.
    const room = Math.min(2 * length, MOST_IN_WORKSPACE);
    this.isRefused = room < length;
    if (this.isRefused) return false;
    try {
      const workspace = this.workspace ?? new Workspace();
      const buffer = workspace.reserve((ahead + room) * VALUE_BYTES);
      const data = new Float32Array(buffer, ahead * VALUE_BYTES, room);
      if (!this.workspace) data.set(this.data);
      [this.workspace, this.data, this.head] = [workspace, data, new Float32Array(buffer, 0, ahead)];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.isRefused = true;
    }
    return !this.isRefused;
  }
}
