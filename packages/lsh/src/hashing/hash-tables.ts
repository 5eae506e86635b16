import { Random } from '@radioprint/core';
import type { VectorStore } from '../search/vector-store.js';
import { Buckets } from './buckets.js';
import { Hyperplanes } from './hyperplanes.js';
import type { Layout } from './layout.js';

/** The buckets, under one layout, of a store's slots 0 to `size` − 1. */
export class HashTables {
  size = 0;
  readonly planes: Hyperplanes;
  readonly buckets: readonly Buckets[];

  constructor(
    readonly store: VectorStore,
    readonly layout: Layout,
    seed: number,
  ) {
    this.planes = new Hyperplanes(store.dimensions, layout.tables, layout.bits, new Random([seed, 'tables']));
    this.buckets = Array.from({ length: layout.tables }, () => new Buckets(layout.bits));
  }

  /** Hashes up to `count` more of the store's slots. */
  extend(count: number): void {
    const end = Math.min(this.size + count, this.store.size);
    for (; this.size < end; this.size++) this.link(this.size, this.size);
  }

  /** Call it just before the store moves its last vector into `slot`. */
  removeSlot(slot: number): void {
    if (slot >= this.size) return;
    const last = this.store.size - 1;
    this.unlink(slot);
    if (slot !== last) {
      if (last < this.size) this.unlink(last);
      this.link(last, slot);
    }
    this.size = Math.min(this.size, last);
  }

  /** Files the vector that is now in `source` under `slot`. */
  private link(source: number, slot: number): void {
    const { planes, buckets, store } = this;
    planes.project(store.data, source * store.dimensions, this.layout.centre);
    for (let table = 0; table < buckets.length; table++) buckets[table].insert(planes.codes[table], slot);
  }

  private unlink(slot: number): void {
    const { planes, buckets, store } = this;
    planes.project(store.data, slot * store.dimensions, this.layout.centre);
    for (let table = 0; table < buckets.length; table++) buckets[table].delete(planes.codes[table], slot);
  }
}
