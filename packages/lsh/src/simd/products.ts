import { PANEL_BYTES, TILE_ROWS } from './kernels.js';
import { Workspace } from './workspace.js';

import { times } from './assembler.js';

type Values = Float32Array | Float64Array;

/** A workspace never shrinks, so a larger job gets one of its own. */
const MOST_SHARED_BYTES = 16 << 20;
/** So many left rows stay in the cache while the right ones stream past. */
const BLOCK_ROWS = 16;
const TILE_BYTES = TILE_ROWS * PANEL_BYTES;

let shared: Workspace | undefined;

/**
 * Dot products between many rows. In float64 they equal those of a plain loop, bit for bit. Making another one
 * overwrites this one's rows.
 */
export class Products {
  private readonly workspace: Workspace;
  /** The tile that was last worked out, and then the panels. */
  private readonly values: Values;
  /** The rows of a panel. */
  private readonly width: number;

  /** It holds `rows` rows of `depth` values. A range of them starts at a multiple of 8. */
  constructor(
    private readonly precision: 32 | 64,
    rows: number,
    private readonly depth: number,
  ) {
    this.width = (8 * PANEL_BYTES) / precision;
    const bytes = TILE_BYTES + Math.ceil(rows / this.width) * depth * PANEL_BYTES;
    this.workspace = bytes > MOST_SHARED_BYTES ? new Workspace() : (shared ??= new Workspace());
    const buffer = this.workspace.reserve(bytes);
    this.values = precision === 32 ? new Float32Array(buffer) : new Float64Array(buffer);
  }

  /** The first row at which a range may start, after this many. */
  static after(rows: number): number {
    return 8 * Math.ceil(rows / 8);
  }

  setRow(row: number, source: Values): void {
    const { values, width, depth } = this;
    let i = 0;
    let at = this.startOf(row);
    for (; i + 4 <= depth; i += 4, at += 4 * width) {
      values[at] = source[i];
      values[(at + width) | 0] = source[(i + 1) | 0];
      values[(at + 2 * width) | 0] = source[(i + 2) | 0];
      values[(at + 3 * width) | 0] = source[(i + 3) | 0];
    }
    for (; i < depth; i++, at += width) values[at] = source[i];
  }

  /** Value `column` of each of the first rows. */
  setColumn(column: number, source: Values): void {
    const { values, width, depth } = this;
    for (let row = 0, at = this.startOf(0) + column * width; row < source.length; at += (depth - 1) * width) {
      for (const end = Math.min(row + width, source.length); row < end; row++) values[at++] = source[row];
    }
  }

  /** `out[i × rights + j]` = row `left + i` · row `right + j`. A range with itself takes half the time. */
  multiply(left: number, lefts: number, right: number, rights: number, out: Values): void {
    const { values, width, depth, precision } = this;
    const tile = this.workspace.kernels[`tile${precision}`];
    const addressOf = (row: number) => (this.startOf(row) * precision) / 8;
    const isSymmetric = left === right && lefts === rights;
    for (let block = 0; block < lefts; block += BLOCK_ROWS) {
      const blockEnd = Math.min(block + BLOCK_ROWS, lefts);
      for (let j = 0; j < (isSymmetric ? blockEnd : rights); j += width) {
        const panel = addressOf(right + j);
        const columns = Math.min(width, rights - j);
        for (let i = block; i < blockEnd; i += TILE_ROWS) {
          if (isSymmetric && j >= i + TILE_ROWS) continue;
          tile(addressOf(left + i), panel, panel + depth * PANEL_BYTES, 0);
          for (let row = i, at = 0; row < Math.min(i + TILE_ROWS, lefts); row++, at += width) {
            for (let column = 0; column < columns; column++) {
              out[row * rights + j + column] = values[at + column];
              if (isSymmetric) out[(j + column) * rights + row] = values[at + column];
            }
          }
        }
      }
    }
  }

  /** For each vector, its products with the first `rows` rows. The vectors take the range after those. */
  timesFirst(rows: number, vectors: readonly Values[]): Float64Array[] {
    vectors.forEach((vector, i) => this.setRow(Products.after(rows) + i, vector));
    const out = new Float64Array(vectors.length * rows);
    this.multiply(Products.after(rows), vectors.length, 0, rows, out);
    return times(vectors.length, (i) => out.subarray(i * rows, (i + 1) * rows));
  }

  private startOf(row: number): number {
    const lane = row % this.width;
    return TILE_ROWS * this.width + (row - lane) * this.depth + lane;
  }
}
