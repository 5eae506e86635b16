import { withRoom } from '../arrays.js';
import { GAP_STEP, ROUNDING } from '../simd/kernels.js';
import { Workspace } from '../simd/workspace.js';
import { squaredDistance } from './distance.js';

const VALUE_BYTES = 4;
/** A workspace takes gigabytes of addresses, of which a process has only so many. Fewer values do without. */
const LEAST_IN_WORKSPACE = 1 << 12;
/** The kernels' addresses have 32 bits. */
const MOST_IN_WORKSPACE = 1e9;
/** Between one look at the limit and the next. */
const STRETCH_BYTES = 256 * VALUE_BYTES;
/** What is sure of a stretch's sum, whose longest chain of roundings is under 32. */
const KEPT = 1 - 32 * ROUNDING;
/** A smaller sum may have lost more to underflow. */
const LEAST_TRUSTED = 1e-30;

/** The memory of a store's vectors. Where vector instructions can reach it, they rule out far rows cheaply. */
export class Rows {
  data: Float32Array = new Float32Array(0);
  /** It holds the target, and then `data`. */
  private workspace?: Workspace;
  private target: Float32Array = new Float32Array(0);
  private targetCopy = new Float32Array(0);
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

  /** For `leastSquare`, until the next `reserve`. It keeps the array. */
  aimAt(target: Float32Array): void {
    this.target = target;
    if (this.workspace) this.targetCopy.set(target);
  }

  /** Whether `leastSquare` is quicker than an exact distance. */
  get isQuick(): boolean {
    return this.workspace !== undefined;
  }

  /** The row's squared distance from the target, or a hair less. It stops early once that is above `limit`. */
  leastSquare(row: number, limit: number): number {
    const { workspace, dimensions, data, target } = this;
    if (!workspace) return squaredDistance(data, row * dimensions, target, limit);
    const start = (row + 1) * dimensions * VALUE_BYTES;
    const whole = dimensions - (dimensions % GAP_STEP);
    let sum = 0;
    for (let at = 0, end = whole * VALUE_BYTES; at < end && sum <= limit; at += STRETCH_BYTES) {
      const stretch = workspace.kernels.squaredGap(start + at, at, Math.min(at + STRETCH_BYTES, end));
      sum += stretch * KEPT;
    }
    for (let i = whole; i < dimensions; i++) sum += KEPT * (data[row * dimensions + i] - target[i]) ** 2;
    return sum > LEAST_TRUSTED && sum < Infinity ? sum : squaredDistance(data, row * dimensions, target, limit);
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
      [this.workspace, this.data, this.targetCopy] = [workspace, data, new Float32Array(buffer, 0, dimensions)];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.isRefused = true;
    }
    return !this.isRefused;
  }
}
