import { createMatrix, dotRows, meanOf, Random, rowOf, type Matrix } from '@radioprint/core';
import { sampleRows } from './arrays.js';
import { checkLength, checkMatrix, checkShape, checkWhole } from './checks.js';
import { Products } from './simd/products.js';

const MOST_ROWS = 4096;
/** Rows are reduced this many at a time, which keeps them in the cache. */
const BATCH = 32;
const MOST_ITERATIONS = 100;
/** Iteration ends when it adds less than this share to the variance that is kept. */
const CONVERGED = 1e-5;
/** A vector with less than this share of its length outside the axes before it is taken to lie among them. */
const DEPENDENT = 1e-6;

/** Makes row `row` a unit vector along what `vector` has outside the rows before it. False if that is nothing. */
function setOrthogonal(axes: Matrix, row: number, vector: Float64Array): boolean {
  const before = Math.hypot(...vector);
  // Twice, since the earlier rows are orthogonal only to float32 precision.
  for (let step = 0; step < 2 * row; step++) {
    const axis = rowOf(axes, step % row);
    let along = 0;
    for (let i = 0; i < axis.length; i++) along += axis[i] * vector[i];
    for (let i = 0; i < axis.length; i++) vector[i] -= along * axis[i];
  }
  const length = Math.hypot(...vector);
  if (!(length > DEPENDENT * before)) return false;
  const unit = rowOf(axes, row);
  for (let i = 0; i < unit.length; i++) unit[i] = vector[i] / length;
  return true;
}

function covarianceOf(vectors: Matrix, random: Random): Float64Array {
  const sample = Array.from(sampleRows(vectors.rows, MOST_ROWS, random), (row) => rowOf(vectors, row));
  const mean = meanOf(sample);
  const n = vectors.cols;
  const products = new Products(64, n, sample.length);
  const offset = new Float64Array(n);
  sample.forEach((vector, column) => {
    for (let i = 0; i < n; i++) offset[i] = vector[i] - mean[i];
    products.setColumn(column, offset);
  });
  const scatter = new Float64Array(n * n);
  products.multiply(0, n, 0, n, scatter);
  return scatter;
}

/** Keeps the directions in which vectors vary most. It never lengthens a distance. */
export class Pca {
  private readonly widened: Float64Array;

  /** `axes` has orthonormal rows. */
  constructor(readonly axes: Matrix) {
    checkMatrix('axes', axes, axes.cols);
    this.widened = new Float64Array(axes.data);
  }

  /** By orthogonal iteration. Only the space that the axes span matters to distances, so they may be mixed within it. */
  static fit(vectors: Matrix, dimensions: number, seed = 0): Pca {
    checkMatrix('vectors', vectors, vectors?.cols);
    checkWhole('The number of vectors to fit', vectors.rows, 1, Infinity);
    checkWhole('The reduced dimension', dimensions, 1, vectors.cols);
    const random = new Random([seed, 'pca']);
    const covariance = covarianceOf(vectors, random);
    const axes = createMatrix(dimensions, vectors.cols);
    const n = vectors.cols;
    const firstAxis = Products.after(n);
    const products = new Products(64, firstAxis + dimensions, n);
    for (let row = 0; row < n; row++) products.setRow(row, covariance.subarray(row * n, (row + 1) * n));
    const images = new Float64Array(dimensions * n);
    for (let iteration = 0, before = -Infinity; iteration < MOST_ITERATIONS; iteration++) {
      for (let row = 0; row < dimensions; row++) products.setRow(firstAxis + row, rowOf(axes, row));
      if (iteration > 0) products.multiply(firstAxis, dimensions, 0, n, images);
      let kept = 0;
      for (let row = 0; row < dimensions; row++) {
        const product = images.subarray(row * n, (row + 1) * n);
        kept += rowOf(axes, row).reduce((sum, value, i) => sum + value * product[i], 0);
        // At the start, and where the data has too few directions, an axis is random.
        while (!setOrthogonal(axes, row, product)) product.set(product.map(() => random.normal()));
      }
      if (kept - before <= CONVERGED * kept) break;
      before = kept;
    }
    return new Pca(axes);
  }

  /** The mean is not taken away, since that changes no distance. */
  reduce(vector: Float32Array): Float32Array {
    checkLength('The vector', vector, this.axes.cols);
    const reduced = new Float64Array(this.axes.rows);
    dotRows(this.widened, vector, reduced);
    return new Float32Array(reduced);
  }

  /** The same as `reduce` of each row, and several times as fast. */
  reduceRows(vectors: Matrix): Matrix {
    const { axes } = this;
    checkShape('vectors', vectors, axes.cols);
    const reduced = createMatrix(vectors.rows, axes.rows);
    const products = new Products(64, BATCH + axes.rows, axes.cols);
    for (let row = 0; row < axes.rows; row++) products.setRow(BATCH + row, rowOf(axes, row));
    for (let start = 0; start < vectors.rows; start += BATCH) {
      const count = Math.min(BATCH, vectors.rows - start);
      for (let row = 0; row < count; row++) products.setRow(row, rowOf(vectors, start + row));
      products.multiply(0, count, BATCH, axes.rows, reduced.data.subarray(start * axes.rows));
    }
    return reduced;
  }
}
