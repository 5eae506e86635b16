import type { Shortlist } from '../search/shortlist.js';
import type { HashedStore } from './hashed-store.js';

/** A way to find a store's vectors through hash tables. */
export interface Scheme {
  readonly hashed: HashedStore;
  /** Call it after adding to the store. */
  takeAdditions(): void;
  /** From the store too. */
  removeSlot(slot: number): void;
  /** Returns the number of candidates. */
  search(query: Float32Array, shortlist: Shortlist): number;
}

/** That of Karunaratne et al.: every vector is hashed, and all that share a probed bucket are compared exactly. */
export function plainScheme(hashed: HashedStore, probesPerTable: number): Scheme {
  return {
    hashed,
    takeAdditions: () => hashed.hashAdditions(),
    removeSlot: (slot) => hashed.removeSlot(slot),
    search(query, shortlist) {
      hashed.prober.readOwnBuckets(query, shortlist);
      hashed.prober.probe(probesPerTable, shortlist);
      return shortlist.offered;
    },
  };
}
