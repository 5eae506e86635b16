/** False for a vector with a NaN or an infinity, and for all zeros, which has no direction and means a dead network. */
export function isUsable(vector: Float32Array): boolean {
  // One value that is not zero settles the first half, so the rest need only be finite.
  let first = 0;
  while (first < vector.length && vector[first] === 0) first++;
  return first < vector.length && isFiniteVector(vector);
}

export function isFiniteVector(vector: Float32Array): boolean {
  // Sums of float32 values do not overflow in float64. Four at a time, so that the additions overlap.
  let sum = 0;
  let i = 0;
  for (; i + 4 <= vector.length; i += 4) sum += vector[i] + vector[i + 1] + (vector[i + 2] + vector[i + 3]);
  for (; i < vector.length; i++) sum += vector[i];
  return Number.isFinite(sum);
}

export function unitVector(vector: Float32Array): Float32Array {
  let energy = 0;
  for (let i = 0; i < vector.length; i++) energy += vector[i] * vector[i];
  const length = Math.sqrt(energy);
  // A copy is quicker to come by than zeros.
  const unit = vector.slice();
  for (let i = 0; i < vector.length; i++) unit[i] = vector[i] / length;
  return unit;
}

export function meanOf(vectors: readonly Float32Array[]): Float64Array {
  const mean = new Float64Array(vectors[0].length);
  for (const vector of vectors) for (let i = 0; i < mean.length; i++) mean[i] += vector[i];
  return mean.map((sum) => sum / vectors.length);
}

/** The lower triangle of Σ (v − mean)(v − mean)ᵀ, in a square array. */
export function scatterOf(vectors: readonly Float32Array[], mean: Float64Array): Float64Array {
  const n = mean.length;
  const scatter = new Float64Array(n * n);
  const offset = new Float64Array(n);
  for (const vector of vectors) {
    for (let i = 0; i < n; i++) {
      const value = (offset[i] = vector[i] - mean[i]);
      for (let j = 0, at = i * n; j <= i; j++, at++) scatter[at] += value * offset[j];
    }
  }
  return scatter;
}

/** `out[k]` = row k of `rows` · `vector`. Four rows at a time, which loads each value of `vector` once for all four. */
export function dotRows(rows: Float64Array, vector: Float32Array, out: Float64Array): void {
  const n = vector.length;
  let k = 0;
  for (; k + 4 <= out.length; k += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0, at = k * n; i < n; i++, at++) {
      const value = vector[i];
      a += value * rows[at];
      b += value * rows[at + n];
      c += value * rows[at + 2 * n];
      d += value * rows[at + 3 * n];
    }
    out[k] = a;
    out[k + 1] = b;
    out[k + 2] = c;
    out[k + 3] = d;
  }
  for (; k < out.length; k++) {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += vector[i] * rows[k * n + i];
    out[k] = sum;
  }
}
