import type { Matrix } from '@radioprint/core';
import { encodeIndex } from '../format/index-file.js';
import { Shortlist } from './shortlist.js';
import type { SearchOptions, SearchResult, VectorIndex } from './vector-index.js';
import { VectorStore, type StoredVectors } from './vector-store.js';

/** Compares a query with every vector. It is the reference that hashing is held to. */
export class ExactIndex implements VectorIndex {
  private readonly store: VectorStore;

  constructor(readonly dimensions: number) {
    this.store = new VectorStore(dimensions);
  }

  /** For `loadIndex`. */
  static restore(dimensions: number, vectors: StoredVectors): ExactIndex {
    const index = new ExactIndex(dimensions);
    index.store.restore(vectors);
    return index;
  }

  get size(): number {
    return this.store.size;
  }

  add(vectors: Matrix): number[] {
    return this.store.add(vectors);
  }

  remove(id: number): boolean {
    const slot = this.store.slotOf(id);
    if (slot !== undefined) this.store.removeSlot(slot);
    return slot !== undefined;
  }

  get(id: number): Float32Array | undefined {
    return this.store.copyOf(id);
  }

  search(query: Float32Array, options: SearchOptions = {}): SearchResult {
    const { size } = this.store;
    const shortlist = new Shortlist(this.store, query, options);
    for (let slot = 0; slot < size; slot++) shortlist.offer(slot);
    return { neighbours: shortlist.neighbours(), candidates: size };
  }

  save(): Uint8Array {
    return encodeIndex({ dimensions: this.dimensions, vectors: this.store.stored() });
  }
}
