import type { Matrix } from '@radioprint/core';
import { checkWhole } from './checks.js';
import { encodeIndex, type StoredHashing } from './format/index-file.js';
import { GroupedScheme } from './groups/grouped-scheme.js';
import { HashedStore } from './hashing/hashed-store.js';
import type { Layout } from './hashing/layout.js';
import { plainScheme, type Scheme } from './hashing/scheme.js';
import { settingsOf, type LshOptions, type LshSettings } from './options.js';
import { Shortlist } from './search/shortlist.js';
import type { SearchOptions, SearchResult, VectorIndex } from './search/vector-index.js';
import { VectorStore, type StoredVectors } from './search/vector-store.js';

/** Locality-sensitive hashing by random hyperplanes (Charikar 2002), with L tables of b bits. */
export class LshIndex implements VectorIndex {
  private readonly store: VectorStore;
  private readonly settings: LshSettings;
  private scheme: Scheme;

  constructor(
    readonly dimensions: number,
    options: LshOptions = {},
  ) {
    this.store = new VectorStore(dimensions);
    this.settings = settingsOf(options, dimensions);
    const { recall } = this.settings;
    this.scheme = recall === undefined ? this.plainScheme() : new GroupedScheme(this.store, this.settings, recall);
  }

  /** For `loadIndex`. */
  static restore(dimensions: number, vectors: StoredVectors, { options, layout, groups }: StoredHashing): LshIndex {
    const index = new LshIndex(dimensions, options);
    const { tables, bits, centre, chosenAt } = layout;
    settingsOf({ tables, bits, centre }, dimensions);
    checkWhole('The size of the layout', chosenAt, 0, Infinity);
    index.store.restore(vectors);
    if (index.scheme instanceof GroupedScheme) index.scheme.restore(groups!, layout);
    else index.scheme = index.plainScheme(layout);
    return index;
  }

  get size(): number {
    return this.store.size;
  }

  /** The L in use. */
  get tables(): number {
    return this.scheme.hashed.layout.tables;
  }

  /** The b in use. */
  get bits(): number {
    return this.scheme.hashed.layout.bits;
  }

  /** How many entries each table holds: one for each group, or in the plain scheme one for each vector. */
  get groups(): number {
    return this.scheme.hashed.store.size;
  }

  add(vectors: Matrix): number[] {
    const ids = this.store.add(vectors);
    this.scheme.takeAdditions();
    return ids;
  }

  remove(id: number): boolean {
    const slot = this.store.slotOf(id);
    if (slot !== undefined) this.scheme.removeSlot(slot);
    return slot !== undefined;
  }

  get(id: number): Float32Array | undefined {
    return this.store.copyOf(id);
  }

  search(query: Float32Array, options: SearchOptions = {}): SearchResult {
    const shortlist = new Shortlist(this.store, query, options);
    const candidates = this.scheme.search(query, shortlist);
    return { neighbours: shortlist.neighbours(), candidates };
  }

  save(): Uint8Array {
    const { dimensions, scheme, settings } = this;
    const groups = scheme instanceof GroupedScheme ? scheme.stored() : undefined;
    const hashing = { options: settings, layout: scheme.hashed.layout, groups };
    return encodeIndex({ dimensions, vectors: this.store.stored(), hashing });
  }

  private plainScheme(layout?: Layout): Scheme {
    return plainScheme(new HashedStore(this.store, this.settings, layout), this.settings.probes ?? 1);
  }
}
