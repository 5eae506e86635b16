import { withRoom } from '../arrays.js';
import type { BitColumns } from './bit-columns.js';
import type { Sketch } from './sketches.js';

/** Vectors near one centre. The arrays are by member. */
export class Group {
  size = 0;
  slots = new Int32Array(4);
  /** Distances from the centre. NaN fills it to a multiple of four. */
  lengths = new Float32Array(4).fill(NaN);
  /** The largest of `lengths`. */
  radius = 0;

  constructor(
    /** In the store of centres. */
    readonly centreId: number,
    /** How many vectors the centre is the mean of. */
    readonly centredOn: number,
    /** Whether its members varied in few directions when it was formed. Then it has no signatures. */
    readonly isFlat: boolean,
    /** A small group has neither. */
    readonly signatures?: BitColumns,
    readonly sketch?: Sketch,
  ) {}

  /** Returns its number as a member. */
  add(slot: number, length: number): number {
    const member = this.size++;
    if (member === this.slots.length) {
      this.slots = withRoom(this.slots, this.size);
      this.lengths = withRoom(this.lengths, this.size).fill(NaN, member);
    }
    this.slots[member] = slot;
    this.lengths[member] = length;
    this.radius = Math.max(this.radius, this.lengths[member]);
    return member;
  }

  /** The last member takes its place. */
  remove(member: number): void {
    const { slots, lengths } = this;
    const last = --this.size;
    const wasFarthest = lengths[member] === this.radius;
    slots[member] = slots[last];
    lengths[member] = lengths[last];
    lengths[last] = NaN;
    this.signatures?.copy(last, member);
    if (wasFarthest) this.radius = lengths.subarray(0, last).reduce((most, length) => Math.max(most, length), 0);
  }
}
