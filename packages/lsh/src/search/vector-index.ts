import type { Matrix } from '@radioprint/core';

export interface Neighbour {
  readonly id: number;
  /** Euclidean. */
  readonly distance: number;
}

export interface SearchResult {
  /** Nearest first, and the lower id first in a tie. There are fewer than `k` when there were fewer candidates. */
  readonly neighbours: Neighbour[];
  /** How many stored vectors the query was compared with. */
  readonly candidates: number;
}

export interface SearchOptions {
  /** How many neighbours. By default 1. */
  readonly k?: number;
  /** No effort is spent on finding neighbours beyond this distance, though any that are met are still reported. */
  readonly radius?: number;
  /** Only ids that it passes are reported. It must not use the index. */
  readonly filter?: (id: number) => boolean;
}

export interface VectorIndex {
  readonly dimensions: number;
  readonly size: number;
  /** Copies the rows in, all or none, and returns their ids. Ids count up from 0 and are never reused. */
  add(vectors: Matrix): number[];
  /** False if there is no such id. */
  remove(id: number): boolean;
  /** A copy of a stored vector. */
  get(id: number): Float32Array | undefined;
  search(query: Float32Array, options?: SearchOptions): SearchResult;
  /** For `loadIndex`. */
  save(): Uint8Array;
}
