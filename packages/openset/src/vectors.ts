/** False for a vector with a NaN or an infinity, and for all zeros, which has no direction and means a dead network. */
export function isUsable(vector: Float32Array): boolean {
  // Squares of float32 values neither overflow nor underflow in float64.
  let energy = 0;
  for (let i = 0; i < vector.length; i++) energy += vector[i] * vector[i];
  return energy > 0 && energy < Infinity;
}

export function isFiniteVector(vector: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < vector.length; i++) sum += vector[i];
  return Number.isFinite(sum);
}

/** The lowest index wins a tie. */
export function argmax(values: Float32Array | Float64Array): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** ln Σ exp(value / temperature), over all the values but the one at `skipped`. */
export function logSumExp(values: Float32Array, temperature = 1, skipped = -1): number {
  let largest = -Infinity;
  for (let i = 0; i < values.length; i++) if (i !== skipped) largest = Math.max(largest, values[i]);
  let sum = 0;
  for (let i = 0; i < values.length; i++) if (i !== skipped) sum += Math.exp((values[i] - largest) / temperature);
  return largest / temperature + Math.log(sum);
}

export function softmaxInPlace(values: Float64Array): void {
  const largest = values[argmax(values)];
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] = Math.exp(values[i] - largest);
  for (let i = 0; i < values.length; i++) values[i] /= sum;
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
