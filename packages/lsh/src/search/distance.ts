/** The least float32 above zero. */
export const LEAST_LENGTH = 2 ** -149;

/** ‖x − query‖² for the x that starts at `data[at]`. It stops early, with some value above `limit`, once past that. */
export function squaredDistance(data: Float32Array, at: number, query: Float32Array, limit: number): number {
  const dimensions = query.length;
  let sum = 0;
  let i = 0;
  // Eight at a time, since the engine checks both arrays anew on each turn of a loop.
  // `| 0` spares each index a check for overflow.
  for (; i + 8 <= dimensions && sum <= limit; i += 8, at += 8) {
    const a = data[at] - query[i];
    const b = data[(at + 1) | 0] - query[(i + 1) | 0];
    const c = data[(at + 2) | 0] - query[(i + 2) | 0];
    const d = data[(at + 3) | 0] - query[(i + 3) | 0];
    const e = data[(at + 4) | 0] - query[(i + 4) | 0];
    const f = data[(at + 5) | 0] - query[(i + 5) | 0];
    const g = data[(at + 6) | 0] - query[(i + 6) | 0];
    const h = data[(at + 7) | 0] - query[(i + 7) | 0];
    sum += a * a + b * b + (c * c + d * d) + (e * e + f * f + (g * g + h * h));
  }
  for (; i < dimensions && sum <= limit; i++, at++) sum += (data[at] - query[i]) * (data[at] - query[i]);
  return sum;
}

/** Writes x − centre to `out`, for the x that starts at `data[at]`, and returns its squared length. */
export function subtract(data: Float32Array, at: number, centre: Float32Array, out: Float64Array): number {
  let sum = 0;
  let i = 0;
  for (; i + 4 <= centre.length; i += 4, at += 4) {
    const a = (out[i] = data[at] - centre[i]);
    const b = (out[(i + 1) | 0] = data[(at + 1) | 0] - centre[(i + 1) | 0]);
    const c = (out[(i + 2) | 0] = data[(at + 2) | 0] - centre[(i + 2) | 0]);
    const d = (out[(i + 3) | 0] = data[(at + 3) | 0] - centre[(i + 3) | 0]);
    sum += a * a + b * b + (c * c + d * d);
  }
  for (; i < centre.length; i++, at++) sum += (out[i] = data[at] - centre[i]) ** 2;
  return sum;
}
