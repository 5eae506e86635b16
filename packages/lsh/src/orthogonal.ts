/** A vector with less than this share of its length outside the axes is taken to lie among them. */
const DEPENDENT = 1e-6;

/** Makes `vector` a unit vector along what it has outside some orthonormal axes. False if that is nothing. */
export function makeOrthonormal(vector: Float64Array, axes: readonly Float64Array[]): boolean {
  const before = Math.sqrt(dot(vector, vector));
  // Twice, since once leaves behind the rounding of what it took away.
  for (let step = 0; step < 2 * axes.length; step++) {
    const axis = axes[step % axes.length];
    const along = dot(axis, vector);
    for (let i = 0; i < axis.length; i++) vector[i] -= along * axis[i];
  }
  // Spreading a typed array takes several times as long.
  const length = Reflect.apply(Math.hypot, undefined, vector) as number;
  if (!(length > DEPENDENT * before)) return false;
  for (let i = 0; i < vector.length; i++) vector[i] /= length;
  return true;
}

export function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
