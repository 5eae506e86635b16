import { withRoom } from '../arrays.js';
import { GAP_STEP, ROUNDING, UNDERFLOW } from '../simd/kernels.js';
import { Workspace } from '../simd/workspace.js';

const VALUE_BYTES = 4;
/** A workspace takes gigabytes of addresses, of which a process has only so many. Fewer values do without. */
const LEAST_IN_WORKSPACE = 1 << 15;
/** The kernels' addresses have 32 bits. */
const MOST_IN_WORKSPACE = 1e9;
/** Values between one look at the limit and the next. */
const STRETCH = 256;
const LARGEST_FLOAT32 = 3.4e38;

/** The memory of a store's vectors. Where vector instructions can reach it, they rule out far rows cheaply. */
export class Rows {
  data: Float32Array = new Float32Array(0);
  /** It holds the target, and then `data`. */
  private workspace?: Workspace;
  private target = new Float32Array(0);
  private isRefused = false;

  constructor(private readonly dimensions: number) {}

  /** Views of `data` do not outlast it. */
  reserve(rows: number): void {
    const length = rows * this.dimensions;
    if (length <= this.data.length) return;
    if (length >= LEAST_IN_WORKSPACE && !this.isRefused && this.growWorkspace(length)) return;
    this.data = withRoom(this.data, length);
    this.workspace = undefined;
  }

  /** For `isBeyond`, until the next `reserve`. */
  aimAt(target: Float32Array): void {
    if (this.workspace) this.target.set(target);
  }

  /** True only if the row's squared distance from the target is surely above `limit`. */
  isBeyond(row: number, limit: number): boolean {
    const { workspace, dimensions } = this;
    if (!workspace || !(limit < LARGEST_FLOAT32 / 2)) return false;
    const bar = limit * (1 + 2 * (STRETCH + 4) * ROUNDING) + dimensions * UNDERFLOW;
    const start = (row + 1) * dimensions * VALUE_BYTES;
    const end = (dimensions - (dimensions % GAP_STEP)) * VALUE_BYTES;
    for (let at = 0, sum = 0; at < end; at += STRETCH * VALUE_BYTES) {
      sum += workspace.kernels.squaredGap(start + at, at, Math.min(at + STRETCH * VALUE_BYTES, end));
      if (sum > bar) return true;
    }
    return false;
  }

  private growWorkspace(length: number): boolean {
    const { dimensions } = this;
    // Pages cost nothing until they are written.
    const room = Math.min(2 * length, MOST_IN_WORKSPACE);
    this.isRefused = room < length;
    if (this.isRefused) return false;
    try {
      const workspace = this.workspace ?? new Workspace();
      const buffer = workspace.reserve((dimensions + room) * VALUE_BYTES);
      const data = new Float32Array(buffer, dimensions * VALUE_BYTES, room);
      if (!this.workspace) data.set(this.data);
      [this.workspace, this.data, this.target] = [workspace, data, new Float32Array(buffer, 0, dimensions)];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.isRefused = true;
    }
    return !this.isRefused;
  }
}
