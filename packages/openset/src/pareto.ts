/** A generalised Pareto distribution of the amounts by which distances exceed `start`. */
export interface ParetoTail {
  readonly start: number;
  /** The share of all distances that lie above `start`. */
  readonly share: number;
  /** ξ, from 0 (an exponential tail) to MOST_SHAPE. */
  readonly shape: number;
  /** σ. */
  readonly scale: number;
}

// A negative shape would end the tail at a finite distance, and give every stranger beyond it one and the same score.
// Above 1 the mean is infinite, and the threshold of a small class could move out without bound.
const MOST_SHAPE = 1;
const GRID_POINTS = 32;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * Maximum likelihood with 0 ≤ ξ ≤ 1, for positive excesses. Grimshaw (1993) reduces it to one variable, θ = ξ/σ:
 * the best ξ for a given θ is the mean of ln(1 + θx).
 */
export function fitPareto(excesses: Float64Array): Pick<ParetoTail, 'shape' | 'scale'> {
  const meanOf = (term: (x: number) => number) => excesses.reduce((sum, x) => sum + term(x), 0) / excesses.length;
  const mean = meanOf((x) => x);
  const fitAt = (logTheta: number) => {
    const theta = Math.exp(logTheta) / mean;
    const meanLog = meanOf((x) => Math.log1p(theta * x));
    const shape = Math.min(meanLog, MOST_SHAPE);
    const scale = shape / theta;
    return { shape, scale, cost: Math.log(scale) + (1 + 1 / shape) * meanLog };
  };

  // The likelihood can have two peaks, so a grid over ln θ finds the higher before golden sections refine it.
  const grid = Array.from({ length: GRID_POINTS }, (_, i) => i - GRID_POINTS / 2);
  const costs = grid.map((point) => fitAt(point).cost);
  const best = grid[costs.indexOf(Math.min(...costs))];
  let [low, high] = [best - 1, best + 1];
  while (high - low > 1e-7) {
    const [left, right] = [high - GOLDEN * (high - low), low + GOLDEN * (high - low)];
    if (fitAt(left).cost < fitAt(right).cost) high = right;
    else low = left;
  }
  const { shape, scale, cost } = fitAt(low);
  return cost < Math.log(mean) + 1 ? { shape, scale } : { shape: 0, scale: mean };
}

/** −ln of the chance that a genuine burst lies further out. Below the tail it continues along its tangent. */
export function paretoScore({ start, share, shape, scale }: ParetoTail, distance: number): number {
  const excess = (distance - start) / scale;
  return (shape > 0 && excess > 0 ? Math.log1p(shape * excess) / shape : excess) - Math.log(share);
}
