import { Workspace } from './workspace.js';

/** Half of what the kernels can address, which leaves room for the runs that are there to grow. */
const FULL_BYTES = 2 ** 31;
const CACHE_LINE = 64;

const sizeOf = (bytes: number) => Math.max(CACHE_LINE, 2 ** Math.ceil(Math.log2(bytes)));

/** A workspace that is lent out in runs, whose sizes are powers of two. Addresses are in bytes. */
export class Arena {
  private readonly workspace = new Workspace();
  readonly kernels = this.workspace.kernels;
  /** Views of it all, which `take` may replace. */
  singles: Float32Array = new Float32Array(0);
  doubles: Float64Array = new Float64Array(0);
  private used = 0;
  /** By size: runs that were given back. */
  private readonly vacated = new Map<number, number[]>();

  get isFull(): boolean {
    return this.used >= FULL_BYTES;
  }

  take(bytes: number): number {
    const reused = this.vacated.get(sizeOf(bytes))?.pop();
    if (reused !== undefined) return reused;
    const start = this.used;
    const end = start + sizeOf(bytes);
    if (end > this.singles.byteLength) {
      const buffer = this.workspace.reserve(end + Math.min(end, FULL_BYTES / 8));
      [this.singles, this.doubles] = [new Float32Array(buffer), new Float64Array(buffer)];
    }
    this.used = end;
    return start;
  }

  give(start: number, bytes: number): void {
    this.vacated.getOrInsert(sizeOf(bytes), []).push(start);
  }
}
