import { InputError } from '@radioprint/core';
import { checkVector, checkWhole } from '../checks.js';
import type { Neighbour, SearchOptions } from './vector-index.js';
import type { VectorStore } from './vector-store.js';

/** One query's k nearest so far, by exact distance. */
export class Shortlist {
  /** The squared distance that a vector must not exceed to get in. */
  private limit = Infinity;
  offered = 0;
  private readonly entries: { id: number; squared: number }[] = [];
  private readonly k: number;
  private farthest: number;
  private readonly filter: SearchOptions['filter'];

  constructor(
    private readonly store: VectorStore,
    private readonly query: Float32Array,
    { k = 1, radius = Infinity, filter }: SearchOptions,
  ) {
    checkVector('The query', query, store.dimensions);
    checkWhole('k', k, 1, Infinity);
    if (!(radius >= 0)) throw new InputError(`radius is ${radius}. Use a distance of 0 or more.`);
    this.k = k;
    this.farthest = radius;
    this.filter = filter;
  }

  /** How far out a vector that has not been offered would still matter. */
  reach(): number {
    return this.farthest;
  }

  offer(slot: number): void {
    const { store, entries, k } = this;
    this.offered++;
    if (this.filter && !this.filter(store.ids[slot])) return;
    const squared = store.squaredDistance(slot, this.query, this.limit);
    if (squared > this.limit) return;
    const id = store.ids[slot];
    let at = entries.length;
    while (at > 0 && (squared - entries[at - 1].squared || id - entries[at - 1].id) < 0) at--;
    if (at === k) return;
    for (let to = Math.min(entries.length, k - 1); to > at; to--) entries[to] = entries[to - 1];
    entries[at] = { id, squared };
    if (entries.length < k) return;
    this.limit = entries[k - 1].squared;
    this.farthest = Math.min(this.farthest, Math.sqrt(this.limit));
  }

  neighbours(): Neighbour[] {
    return this.entries.map(({ id, squared }) => ({ id, distance: Math.sqrt(squared) }));
  }
}
