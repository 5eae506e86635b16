import { times } from '../arrays.js';
import { PANEL_ROWS } from './kernels.js';
import { Workspace } from './workspace.js';

const VALUE_BYTES = 8;
/** A workspace never shrinks, so a larger job gets one of its own. */
const MOST_SHARED_BYTES = 16 << 20;
/** So many left rows stay in the cache while the right ones stream past. */
const BLOCK_ROWS = 32;
const TILE = PANEL_ROWS * PANEL_ROWS;

let shared: Workspace | undefined;

/** Dot products between many rows. They equal those of a plain loop, bit for bit. Making another overwrites the rows. */
export class Products {
  private readonly workspace: Workspace;
  /** The tile that was last worked out, and then the panels. */
  private readonly values: Float64Array;

  /** It holds `rows` rows of `depth` values, and has room for `timesRows` to take `vectors` more. */
  constructor(
    private readonly rows: number,
    private readonly depth: number,
    vectors = 0,
  ) {
    const bytes = this.startOf(wholePanels(rows) + wholePanels(vectors)) * VALUE_BYTES;
    this.workspace = bytes > MOST_SHARED_BYTES ? new Workspace() : (shared ??= new Workspace());
    this.values = new Float64Array(this.workspace.reserve(bytes));
  }

  setRow(row: number, source: Float64Array): void {
    const { values, depth } = this;
    for (let i = 0, at = this.startOf(row); i < depth; i++, at += PANEL_ROWS) values[at] = source[i];
  }

  setColumn(column: number, source: Float64Array): void {
    const { values, rows, depth } = this;
    for (let row = 0, at = TILE + column * PANEL_ROWS; row < rows; at += (depth - 1) * PANEL_ROWS) {
      for (const end = Math.min(row + PANEL_ROWS, rows); row < end; row++) values[at++] = source[row];
    }
  }

  /** For each vector, its products with the rows. */
  timesRows(vectors: readonly Float64Array[]): Float64Array[] {
    const first = wholePanels(this.rows);
    vectors.forEach((vector, i) => this.setRow(first + i, vector));
    return this.multiply(first, vectors.length);
  }

  /** For each row, its products with the rows. */
  square(): Float64Array[] {
    return this.multiply(0, this.rows);
  }

  private multiply(first: number, count: number): Float64Array[] {
    const { values, rows, workspace } = this;
    const out = times(count, () => new Float64Array(rows));
    const addressOf = (row: number) => this.startOf(row) * VALUE_BYTES;
    const isSymmetric = first === 0;
    for (let block = 0; block < count; block += BLOCK_ROWS) {
      const blockEnd = Math.min(block + BLOCK_ROWS, count);
      for (let j = 0; j < (isSymmetric ? blockEnd : rows); j += PANEL_ROWS) {
        for (let i = isSymmetric ? Math.max(block, j) : block; i < blockEnd; i += PANEL_ROWS) {
          workspace.kernels.tile(addressOf(first + i), addressOf(j), addressOf(j + PANEL_ROWS), 0);
          for (let at = 0; at < TILE; at++) {
            const left = i + Math.floor(at / PANEL_ROWS);
            const right = j + (at % PANEL_ROWS);
            if (left >= count || right >= rows) continue;
            out[left][right] = values[at];
            if (isSymmetric) out[right][left] = values[at];
          }
        }
      }
    }
    return out;
  }

  private startOf(row: number): number {
    const lane = row % PANEL_ROWS;
    return TILE + (row - lane) * this.depth + lane;
  }
}

const wholePanels = (rows: number) => PANEL_ROWS * Math.ceil(rows / PANEL_ROWS);
