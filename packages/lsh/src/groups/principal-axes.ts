import { times } from '../arrays.js';
import { dot, makeOrthonormal } from '../orthogonal.js';
import { subtract } from '../search/distance.js';
import type { VectorStore } from '../search/vector-store.js';

/** Rough axes cost only a little speed, so they come from a sample and few rounds of orthogonal iteration. */
const MOST_FITTED = 256;
const ROUNDS = 3;
const MOST_COMPARED = 16;
/** A group is flat when it spreads as if over fewer directions than this. */
const MOST_DIRECTIONS = 16;

/** From the centre, of members spaced evenly along the list. */
function offsetsOf(store: VectorStore, slots: readonly number[], centre: Float32Array, most: number): Float64Array[] {
  const { data, dimensions } = store;
  const count = Math.min(most, slots.length);
  const all = new Float64Array(count * dimensions);
  return times(count, (i) => {
    const offset = all.subarray(i * dimensions, (i + 1) * dimensions);
    subtract(data, slots[Math.floor((i * slots.length) / count)] * dimensions, centre, offset);
    return offset;
  });
}

/** Whether a few axes tell the members apart. Over n directions, two offsets have a mean squared cosine of 1/n. */
export function isFlat(store: VectorStore, slots: readonly number[], centre: Float32Array): boolean {
  const offsets = offsetsOf(store, slots, centre, MOST_COMPARED);
  const energies = offsets.map((offset) => dot(offset, offset));
  let [sum, pairs] = [0, 0];
  for (let i = 1; i < offsets.length; i++) {
    for (let j = Math.max(0, i - 4); j < i; j++, pairs++) {
      const both = energies[i] * energies[j];
      sum += both > 0 ? dot(offsets[i], offsets[j]) ** 2 / both : 1;
    }
  }
  return sum * MOST_DIRECTIONS > pairs;
}

/** Orthonormal, and near the directions in which the members vary most. Fewer than `count` if they vary in fewer. */
export function principalAxes(
  store: VectorStore,
  slots: readonly number[],
  centre: Float32Array,
  count: number,
): Float64Array[] {
  const { dimensions } = store;
  const offsets = offsetsOf(store, slots, centre, MOST_FITTED);
  const orthonormal = (vectors: Float64Array[]) => {
    const kept: Float64Array[] = [];
    for (const vector of vectors) if (kept.length < count && makeOrthonormal(vector, kept)) kept.push(vector);
    return kept;
  };
  let axes = orthonormal(offsetsOf(store, slots, centre, 2 * count));
  for (let round = 0; round < ROUNDS; round++) {
    const images = axes.map((axis) => {
      const image = new Float64Array(dimensions);
      for (const offset of offsets) {
        const along = dot(axis, offset);
        for (let i = 0; i < dimensions; i++) image[i] += along * offset[i];
      }
      return image;
    });
    axes = orthonormal(images);
  }
  return axes;
}
