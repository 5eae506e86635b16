import { InputError } from './errors.js';

/** Row-major: element (r, c) is `data[r * cols + c]`. */
export interface Matrix {
  readonly data: Float32Array;
  readonly rows: number;
  readonly cols: number;
}

export function createMatrix(rows: number, cols: number): Matrix {
  return { data: new Float32Array(rows * cols), rows, cols };
}

export function matrixFromRows(rows: readonly ArrayLike<number>[]): Matrix {
  const matrix = createMatrix(rows.length, rows[0]?.length ?? 0);
  rows.forEach((row, r) => {
    if (row.length !== matrix.cols) {
      throw new InputError(`Row ${r} has ${row.length} values, but row 0 has ${matrix.cols}.`);
    }
    matrix.data.set(row, r * matrix.cols);
  });
  return matrix;
}

/** A view, not a copy. */
export function rowOf(matrix: Matrix, row: number): Float32Array {
  return matrix.data.subarray(row * matrix.cols, (row + 1) * matrix.cols);
}

export function selectRows(matrix: Matrix, rows: ArrayLike<number>): Matrix {
  const selected = createMatrix(rows.length, matrix.cols);
  for (let r = 0; r < rows.length; r++) selected.data.set(rowOf(matrix, rows[r]), r * matrix.cols);
  return selected;
}

/** One below another. They must be equally wide. */
export function stackMatrices(matrices: readonly Matrix[]): Matrix {
  const rows = matrices.reduce((sum, matrix) => sum + matrix.rows, 0);
  const stacked = createMatrix(rows, matrices[0]?.cols ?? 0);
  let at = 0;
  for (const { data } of matrices) {
    stacked.data.set(data, at);
    at += data.length;
  }
  return stacked;
}
