import { matrixFromRows, Random, rowOf } from '@radioprint/core';

export const gaussian = (random: Random, dimensions: number) =>
  Float32Array.from({ length: dimensions }, () => random.normal());

export const rowsOf = (matrix) => Array.from({ length: matrix.rows }, (_, row) => rowOf(matrix, row));

/** Simulated transmitters: standard normal centres plus `noise` × standard normal. Each draw is fresh. */
export function fleet(seed: number, transmitters: number, dimensions: number, { noise = 0.35, offset = 0 } = {}) {
  const random = new Random([seed]);
  const centres = Array.from({ length: transmitters }, () => gaussian(random, dimensions));
  const one = (k: number) => centres[k].map((value) => offset + value + noise * random.normal());
  return {
    of: (k: number, count: number) => matrixFromRows(Array.from({ length: count }, () => one(k))),
    mixed: (count: number) => matrixFromRows(Array.from({ length: count }, () => one(random.integer(transmitters)))),
  };
}

export const distanceOf = (a: Float32Array, b: Float32Array) =>
  Math.hypot(...Array.from(a, (value, i) => value - b[i]));

export const shareOf = (items, holds) => items.filter(holds).length / items.length;
