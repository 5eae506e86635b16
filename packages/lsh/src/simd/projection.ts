import { rowOf, type Matrix } from '@radioprint/core';
import { COORDINATES } from './kernels.js';
import { Workspace } from './workspace.js';

const VALUE_BYTES = 8;

/** The float64 dot products of one vector after another with the rows of a matrix. */
export class Projection {
  private readonly workspace = new Workspace();
  /** The products, the vector, and then the rows, interleaved `COORDINATES` at a time. */
  private readonly values: Float64Array;

  constructor(axes: Matrix) {
    const { rows, cols } = axes;
    const length = COORDINATES + cols + Math.ceil(rows / COORDINATES) * COORDINATES * cols;
    const values = (this.values = new Float64Array(this.workspace.reserve(length * VALUE_BYTES)));
    for (let row = 0; row < rows; row++) {
      const lane = row % COORDINATES;
      const start = COORDINATES + (1 + row - lane) * cols + lane;
      rowOf(axes, row).forEach((value, i) => (values[start + i * COORDINATES] = value));
    }
  }

  apply(vector: Float32Array, out: Float32Array): void {
    const { values, workspace } = this;
    const bytes = vector.length * VALUE_BYTES;
    const start = COORDINATES * VALUE_BYTES;
    values.set(vector, COORDINATES);
    for (let row = 0; row < out.length; row += COORDINATES) {
      workspace.kernels.project(start, start + bytes, start + (1 + row) * bytes, 0);
      for (let lane = 0; lane < Math.min(COORDINATES, out.length - row); lane++) out[row + lane] = values[lane];
    }
  }
}
