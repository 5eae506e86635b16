import { InputError, type Random } from '@radioprint/core';

const grayCode = (position: number) => position ^ (position >> 1);

/** Gray-coded PSK on the unit circle; point k carries the bits of k. QPSK lies on the diagonals, (±1 ± j)/√2. */
export function pskConstellation(order: number): Float32Array {
  if (!Number.isInteger(Math.log2(order)) || order < 2 || order > 1024) {
    throw new InputError(`A PSK order is a power of two from 2 to 1024, not ${order}.`);
  }
  const points = new Float32Array(2 * order);
  for (let position = 0; position < order; position++) {
    const angle = (2 * Math.PI * position) / order + (order === 4 ? Math.PI / 4 : 0);
    points.set([Math.cos(angle), Math.sin(angle)], 2 * grayCode(position));
  }
  return points;
}

/** Gray-coded square QAM of unit mean power; point k carries the bits of k, the high half on I. */
export function qamConstellation(order: number): Float32Array {
  const side = Math.sqrt(order);
  if (!Number.isInteger(Math.log2(side)) || order < 4 || order > 4096) {
    throw new InputError(`A square QAM order is 4, 16, 64, 256, 1024 or 4096, not ${order}.`);
  }
  const level = (position: number) => (2 * position - side + 1) / Math.sqrt((2 * (order - 1)) / 3);
  const points = new Float32Array(2 * order);
  for (let i = 0; i < side; i++) {
    for (let q = 0; q < side; q++) points.set([level(i), level(q)], 2 * (grayCode(i) * side + grayCode(q)));
  }
  return points;
}

/** `count` points drawn uniformly from a constellation, as I/Q. */
export function randomSymbols(constellation: Float32Array, count: number, random: Random): Float32Array {
  const symbols = new Float32Array(2 * count);
  for (let i = 0; i < symbols.length; i += 2) {
    const point = 2 * random.integer(constellation.length / 2);
    symbols[i] = constellation[point];
    symbols[i + 1] = constellation[point + 1];
  }
  return symbols;
}
