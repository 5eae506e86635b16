export type Vector = Float32Array | Float64Array;

/** Of `length` values, from `a[aStart]` and `b[bStart]` on. Separate sums let the additions overlap. */
export function dot(a: Float64Array, b: Float64Array, length = a.length, aStart = 0, bStart = 0): number {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let i = 0;
  for (; i + 4 <= length; i += 4) {
    first += a[aStart + i] * b[bStart + i];
    second += a[aStart + i + 1] * b[bStart + i + 1];
    third += a[aStart + i + 2] * b[bStart + i + 2];
    fourth += a[aStart + i + 3] * b[bStart + i + 3];
  }
  for (; i < length; i++) first += a[aStart + i] * b[bStart + i];
  return first + second + third + fourth;
}

/** target += factor · source. */
export function addScaled(target: Float64Array, factor: number, source: Vector): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * source[i];
}

/**
 * Factors the symmetric n × n `matrix` in place by Cholesky's method, and returns the function that solves
 * matrix · x = b. Returns null if the matrix is not positive definite.
 */
export function choleskySolver(matrix: Float64Array, n: number): ((b: Float64Array) => Float64Array) | null {
  // L goes below the diagonal and Lᵀ above it, so that both substitutions run along rows.
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < i; j++) {
      const value = (matrix[i * n + j] - dot(matrix, matrix, j, i * n, j * n)) / matrix[j * n + j];
      matrix[i * n + j] = matrix[j * n + i] = value;
    }
    const pivot = matrix[i * n + i] - dot(matrix, matrix, i, i * n, i * n);
    if (!(pivot > 0 && pivot < Infinity)) return null;
    matrix[i * n + i] = Math.sqrt(pivot);
  }
  return (b) => {
    const x = b.slice();
    for (let i = 0; i < n; i++) x[i] = (x[i] - dot(matrix, x, i, i * n)) / matrix[i * n + i];
    for (let i = n - 1; i >= 0; i--)
      x[i] = (x[i] - dot(matrix, x, n - 1 - i, i * n + i + 1, i + 1)) / matrix[i * n + i];
    return x;
  };
}
