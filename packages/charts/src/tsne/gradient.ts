import type { Affinities } from './affinities.js';

/**
 * A k-d tree of points in the plane, in depth-first order. A node's first child is the next node, and `skip` leads past
 * all of its descendants. A leaf holds one point, or several that coincide.
 */
function buildTree(points: Float64Array) {
  const n = points.length / 2;
  const order = new Int32Array(n).map((_, i) => i);
  const [centreX, centreY, count, squaredDiagonal] = Array.from({ length: 4 }, () => new Float64Array(2 * n));
  const skip = new Int32Array(2 * n);
  let nodes = 0;

  function add(start: number, end: number): void {
    const node = nodes++;
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let at = start; at < end; at++) {
      const x = points[2 * order[at]];
      const y = points[2 * order[at] + 1];
      centreX[node] += x / (end - start);
      centreY[node] += y / (end - start);
      left = Math.min(left, x);
      right = Math.max(right, x);
      bottom = Math.min(bottom, y);
      top = Math.max(top, y);
    }
    const axis = right - left >= top - bottom ? 0 : 1;
    const cut = axis === 0 ? (left + right) / 2 : (bottom + top) / 2;
    let middle = start;
    for (let at = start; at < end; at++) {
      const point = order[at];
      if (points[2 * point + axis] >= cut) continue;
      order[at] = order[middle];
      order[middle++] = point;
    }
    count[node] = end - start;
    if (middle > start) {
      squaredDiagonal[node] = (right - left) ** 2 + (top - bottom) ** 2;
      add(start, middle);
      add(middle, end);
    }
    skip[node] = nodes;
  }
  add(0, n);
  return { nodes, centreX, centreY, count, squaredDiagonal, skip, order };
}

/**
 * The gradient of KL(P ‖ Q), by van der Maaten (2014): a group of points that spans less than the angle `theta` repels
 * as one. It is exact at 0. Points and gradient are x, y pairs.
 */
export function klGradient(points: Float64Array, affinities: Affinities, exaggeration: number, theta: number) {
  const n = points.length / 2;
  const gradient = new Float64Array(2 * n);

  const { nodes, centreX, centreY, count, squaredDiagonal, skip, order } = buildTree(points);
  // Each point meets itself once, with a kernel of 1 and no force.
  let kernelSum = -n;
  for (const i of order) {
    let forceX = 0;
    let forceY = 0;
    for (let node = 0; node < nodes;) {
      const dx = points[2 * i] - centreX[node];
      const dy = points[2 * i + 1] - centreY[node];
      const squared = dx * dx + dy * dy;
      if (squaredDiagonal[node] > theta * theta * squared) {
        node++;
        continue;
      }
      const kernel = 1 / (1 + squared);
      kernelSum += count[node] * kernel;
      forceX += count[node] * kernel * kernel * dx;
      forceY += count[node] * kernel * kernel * dy;
      node = skip[node];
    }
    gradient[2 * i] = forceX;
    gradient[2 * i + 1] = forceY;
  }
  for (let at = 0; at < 2 * n; at++) gradient[at] *= -4 / kernelSum;

  // p(i, j) = (p(j | i) + p(i | j)) / 2n, so each conditional pulls on both of its points.
  const { perPoint, neighbours, weights } = affinities;
  const scale = (4 * exaggeration) / (2 * n);
  for (let i = 0; i < n; i++) {
    for (let edge = i * perPoint; edge < (i + 1) * perPoint; edge++) {
      const j = neighbours[edge];
      const dx = points[2 * i] - points[2 * j];
      const dy = points[2 * i + 1] - points[2 * j + 1];
      const pull = (scale * weights[edge]) / (1 + dx * dx + dy * dy);
      gradient[2 * i] += pull * dx;
      gradient[2 * i + 1] += pull * dy;
      gradient[2 * j] -= pull * dx;
      gradient[2 * j + 1] -= pull * dy;
    }
  }
  return gradient;
}
