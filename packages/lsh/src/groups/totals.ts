import type { VectorStore } from '../search/vector-store.js';

/** Sums are taken afresh once what they hold has shrunk to this share of what they held, and rounding may matter. */
const LEAST_LEFT = 1e-8;

/** Running sums over a store's vectors. */
export class Totals {
  readonly sum: Float64Array;
  /** Of the distances from their centres. */
  squaredLengths = 0;
  private energy = 0;
  private highestEnergy = 0;

  constructor(private readonly store: VectorStore) {
    this.sum = new Float64Array(store.dimensions);
  }

  /** Whether a far larger vector has come and gone, and taken the others' digits with it. */
  get isSpoilt(): boolean {
    return this.energy < LEAST_LEFT * this.highestEnergy;
  }

  /** With a `sign` of −1 it takes the vector out. */
  count(slot: number, sign: number): void {
    const { sum } = this;
    const { data } = this.store;
    let energy = 0;
    for (let i = 0, at = slot * sum.length; i < sum.length; i++, at++) {
      const value = data[at];
      sum[i] += sign * value;
      energy += value * value;
    }
    this.highestEnergy = Math.max(this.highestEnergy, (this.energy += sign * energy));
  }
}
