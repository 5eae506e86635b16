import { InputError, type Matrix } from '@radioprint/core';
import { withRoom } from '../arrays.js';
import { checkMatrix, checkWhole } from '../checks.js';
import { squaredDistance } from './distance.js';

const MOST_DIMENSIONS = 4096;

/** What a file holds of a store. */
export interface StoredVectors {
  readonly nextId: number;
  readonly ids: Float64Array;
  readonly data: Float32Array;
}

/** Vectors in slots 0 to `size` − 1, with no holes: the last one moves into the slot of one that is removed. */
export class VectorStore {
  size = 0;
  data: Float32Array = new Float32Array(0);
  /** By slot. */
  ids: Float64Array = new Float64Array(0);
  private nextId = 0;
  private readonly slots = new Map<number, number>();

  constructor(readonly dimensions: number) {
    checkWhole('dimensions', dimensions, 1, MOST_DIMENSIONS);
  }

  slotOf(id: number): number | undefined {
    return this.slots.get(id);
  }

  /** A view, which the next change may invalidate. */
  row(slot: number): Float32Array {
    return this.data.subarray(slot * this.dimensions, (slot + 1) * this.dimensions);
  }

  copyOf(id: number): Float32Array | undefined {
    const slot = this.slots.get(id);
    return slot === undefined ? undefined : this.row(slot).slice();
  }

  add(vectors: Matrix): number[] {
    checkMatrix('vectors', vectors, this.dimensions);
    return this.addUnchecked(vectors);
  }

  /** For means, which may well be zero. */
  addUnchecked(vectors: Matrix): number[] {
    return this.append(vectors, () => this.nextId++);
  }

  removeSlot(slot: number): void {
    const last = --this.size;
    this.slots.delete(this.ids[slot]);
    if (slot === last) return;
    this.data.set(this.row(last), slot * this.dimensions);
    this.slots.set((this.ids[slot] = this.ids[last]), slot);
  }

  /** ‖row − query‖². It stops early, with some value above `limit`, once the sum passes that. */
  squaredDistance(slot: number, query: Float32Array, limit: number): number {
    return squaredDistance(this.data, slot * this.dimensions, query, limit);
  }

  stored(): StoredVectors {
    const { nextId, size, dimensions } = this;
    return { nextId, ids: this.ids.subarray(0, size), data: this.data.subarray(0, size * dimensions) };
  }

  /** Into an empty store. */
  restore({ nextId, ids, data }: StoredVectors): void {
    checkWhole('The next id', nextId, 0, Number.MAX_SAFE_INTEGER);
    for (const id of ids) checkWhole('An id', id, 0, nextId - 1);
    const vectors = { data, rows: ids.length, cols: this.dimensions };
    checkMatrix('vectors', vectors, this.dimensions);
    this.append(vectors, (row) => ids[row]);
    if (this.slots.size < this.size) throw new InputError('Two vectors have the same id.');
    this.nextId = nextId;
  }

  private append(vectors: Matrix, idOf: (row: number) => number): number[] {
    this.data = withRoom(this.data, (this.size + vectors.rows) * this.dimensions);
    this.ids = withRoom(this.ids, this.size + vectors.rows);
    this.data.set(vectors.data, this.size * this.dimensions);
    const added = [];
    for (let row = 0; row < vectors.rows; row++) {
      const id = idOf(row);
      this.ids[this.size] = id;
      this.slots.set(id, this.size++);
      added.push(id);
    }
    return added;
  }
}
