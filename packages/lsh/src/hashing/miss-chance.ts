// A neighbour at angle θ from the query lies across a plane with probability Φ(−z·cot θ), where z is the query's margin
// in standard deviations. Φ(−x) is within 0.01 of 1 / (1 + exp(1.702x)), so the odds of a flip fall exponentially with
// its cost, and the neighbour is in a probed bucket with those odds times its chance of being in the query's own.
import type { Hyperplanes } from './hyperplanes.js';
import { COST_PER_DEVIATION, HIGHEST_PLANE_COST } from './probe-sequence.js';

const LOGISTIC_SCALE = 1.702;

/** The chance that a neighbour of the vector that `planes` last projected is in none of the buckets read so far. */
export class MissChance {
  value = 1;
  /** By cost. Dearer probes count for nothing, which errs towards reading more. */
  private readonly odds = new Float64Array(HIGHEST_PLANE_COST + 1);
  /** By table: the chance that the neighbour is in the query's own bucket, and that it is in none that was read. */
  private readonly inOwnBucket: Float64Array;
  private readonly missed: Float64Array;

  constructor(
    private readonly planes: Hyperplanes,
    private readonly planeCosts: Int32Array,
  ) {
    this.inOwnBucket = new Float64Array(planes.tables);
    this.missed = new Float64Array(planes.tables);
  }

  /** Counts the query's own buckets alone, for a neighbour at the widest angle within `reach`: sin θ = reach / length. */
  start(reach: number): void {
    const { odds, planeCosts } = this;
    const { tables, bits, length } = this.planes;
    // A ball that holds the centre spans every angle, so no bucket is likelier than another.
    const cotangent = reach < length ? Math.sqrt(length * length - reach * reach) / reach : 0;
    const decay = Math.exp((-LOGISTIC_SCALE * cotangent) / COST_PER_DEVIATION);
    for (let cost = 0, value = 1; cost < odds.length; cost++, value *= decay) odds[cost] = value;
    let value = 1;
    for (let table = 0, plane = 0; table < tables; table++) {
      let allOdds = 1;
      for (let bit = 0; bit < bits; bit++, plane++) allOdds *= 1 + odds[planeCosts[plane]];
      value *= this.missed[table] = 1 - (this.inOwnBucket[table] = 1 / allOdds);
    }
    this.value = value;
  }

  countProbe(table: number, cost: number): void {
    if (cost > HIGHEST_PLANE_COST) return;
    const before = this.missed[table];
    const after = (this.missed[table] = before - this.inOwnBucket[table] * this.odds[cost]);
    this.value = after > 0 ? this.value * (after / before) : 0;
  }
}
