import { createMatrix, InputError, type Matrix, type Random } from '@radioprint/core';
import { cosineAffinities } from './affinities.js';
import { klGradient } from './gradient.js';

/** Finding neighbours takes time in proportion to the square of this. */
export const MAX_TSNE_POINTS = 10_000;

const PERPLEXITY = 30;
/** Measured on a group's diagonal. It is as exact as scikit-learn's default angle. */
export const THETA = 0.3;
const LEAST_GAIN = 0.01;
const PHASES = [
  { steps: 250, exaggeration: 12, momentum: 0.5 },
  { steps: 500, exaggeration: 1, momentum: 0.8 },
];

/** Barnes-Hut t-SNE under the cosine metric: a row of x and y for each vector. The same stream gives the same map. */
export function tsne(vectors: Matrix, random: Random): Matrix {
  const n = vectors.rows;
  if (n > MAX_TSNE_POINTS)
    throw new InputError(`t-SNE takes up to ${MAX_TSNE_POINTS} points, not ${n}. Draw a sample.`);
  if (n < 2) return createMatrix(n, 2);
  const affinities = cosineAffinities(vectors, Math.min(PERPLEXITY, n / 3));
  // Belkina et al. (2019), as scikit-learn applies it.
  const learningRate = Math.max(50, n / PHASES[0].exaggeration / 4);

  const points = new Float64Array(2 * n).map(() => 1e-4 * random.normal());
  for (const { steps, exaggeration, momentum } of PHASES) {
    const velocity = new Float64Array(2 * n);
    const gains = new Float64Array(2 * n).fill(1);
    for (let step = 0; step < steps; step++) {
      const gradient = klGradient(points, affinities, exaggeration, THETA);
      for (let at = 0; at < 2 * n; at++) {
        const keepsDirection = velocity[at] * gradient[at] < 0;
        gains[at] = keepsDirection ? gains[at] + 0.2 : Math.max(LEAST_GAIN, 0.8 * gains[at]);
        velocity[at] = momentum * velocity[at] - learningRate * gains[at] * gradient[at];
        points[at] += velocity[at];
      }
    }
  }
  return { data: Float32Array.from(points), rows: n, cols: 2 };
}
