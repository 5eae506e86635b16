import type { LshSettings } from '../options.js';
import type { VectorStore } from '../search/vector-store.js';
import { HashTables } from './hash-tables.js';
import { chooseLayout, isOutgrown, type Layout } from './layout.js';
import { Prober } from './prober.js';

/** How many vectors are hashed into the successor for each one that is added. */
const CATCH_UP = 8;

/** Keeps hash tables in step with a store, under a layout that follows its size. */
export class HashedStore {
  prober: Prober;
  /** Tables for a new layout. They fill a little with each addition, so that none pays for the whole store. */
  private successor?: HashTables;

  constructor(
    readonly store: VectorStore,
    private readonly settings: LshSettings,
    layout = chooseLayout(store, settings),
  ) {
    this.prober = new Prober(new HashTables(store, layout, settings.seed));
    this.prober.tables.extend(store.size);
  }

  get layout(): Layout {
    return this.prober.tables.layout;
  }

  /** Call it after adding to the store. */
  hashAdditions(): void {
    const { store, settings } = this;
    const added = store.size - this.prober.tables.size;
    if (added === 0) return;
    if (isOutgrown(this.successor?.layout ?? this.layout, store.size, settings)) {
      this.successor = new HashTables(store, chooseLayout(store, settings), settings.seed);
    }
    this.successor?.extend(CATCH_UP * added);
    if (this.successor?.size === store.size) {
      this.prober = new Prober(this.successor);
      this.successor = undefined;
    }
    this.prober.tables.extend(added);
  }

  /** From the store too. */
  removeSlot(slot: number): void {
    this.prober.tables.removeSlot(slot);
    this.successor?.removeSlot(slot);
    this.store.removeSlot(slot);
  }
}
