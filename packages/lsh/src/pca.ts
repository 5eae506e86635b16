import { matrixFromRows, meanOf, Random, rowOf, type Matrix } from '@radioprint/core';
import { sampleRows, times } from './arrays.js';
import { checkLength, checkMatrix, checkWhole } from './checks.js';
import { dot, makeOrthonormal } from './orthogonal.js';
import { Projection } from './simd/projection.js';
import { Products } from './simd/products.js';

const MOST_ROWS = 4096;
/** The covariance of this many takes half a gigabyte. */
const MOST_DIMENSIONS = 8192;
const MOST_ITERATIONS = 100;
/** Iteration ends when it adds less than this share to the variance that is kept. */
const CONVERGED = 1e-5;

function covarianceOf(vectors: Matrix, random: Random): Float64Array[] {
  const sample = Array.from(sampleRows(vectors.rows, MOST_ROWS, random), (row) => rowOf(vectors, row));
  const mean = meanOf(sample);
  const n = vectors.cols;
  const products = new Products(n, sample.length);
  const offset = new Float64Array(n);
  sample.forEach((vector, column) => {
    for (let i = 0; i < n; i++) offset[i] = vector[i] - mean[i];
    products.setColumn(column, offset);
  });
  return products.square();
}

/** Keeps the directions in which vectors vary most. It never lengthens a distance. */
export class Pca {
  private readonly projection: Projection;

  /** `axes` has orthonormal rows. */
  constructor(readonly axes: Matrix) {
    checkMatrix('axes', axes, axes.cols);
    this.projection = new Projection(axes);
  }

  /** By orthogonal iteration. Only the space that the axes span matters to distances, so they may be mixed within it. */
  static fit(vectors: Matrix, dimensions: number, seed = 0): Pca {
    checkMatrix('vectors', vectors, vectors?.cols);
    checkWhole('The number of vectors to fit', vectors.rows, 1, Infinity);
    checkWhole('The dimension before a reduction', vectors.cols, 1, MOST_DIMENSIONS);
    checkWhole('The reduced dimension', dimensions, 1, vectors.cols);
    const random = new Random([seed, 'pca']);
    const covariance = covarianceOf(vectors, random);
    const n = vectors.cols;
    const products = new Products(n, n, dimensions);
    covariance.forEach((values, row) => products.setRow(row, values));
    let axes: Float64Array[] = times(dimensions, () => new Float64Array(n));
    for (let iteration = 0, before = -Infinity; iteration < MOST_ITERATIONS; iteration++) {
      const images = iteration === 0 ? axes : products.timesRows(axes);
      const kept = axes.reduce((sum, axis, row) => sum + dot(axis, images[row]), 0);
      axes = [];
      for (const image of images) {
        // At the start, and where the data has too few directions, an axis is random.
        while (!makeOrthonormal(image, axes)) image.set(image.map(() => random.normal()));
        for (let i = 0; i < n; i++) image[i] = Math.fround(image[i]);
        axes.push(image);
      }
      if (kept - before <= CONVERGED * kept) break;
      before = kept;
    }
    return new Pca(matrixFromRows(axes));
  }

  /** The mean is not taken away, since that changes no distance. */
  reduce(vector: Float32Array): Float32Array {
    checkLength('The vector', vector, this.axes.cols);
    const reduced = new Float32Array(this.axes.rows);
    this.projection.apply(vector, reduced);
    return reduced;
  }
}
