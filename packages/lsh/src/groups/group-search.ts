import type { Visitor } from '../hashing/prober.js';
import { LEAST_LENGTH } from '../search/distance.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import type { Group } from './group.js';
import type { Signatures } from './signatures.js';
import type { Sketches } from './sketches.js';

/** Covers the rounding of a radius, and of the distance to a centre, to float32. */
const ERROR = 2 ** -18;

/** For the centre of a group of this radius, by the triangle inequality. */
const farthestUseful = (radius: number, reach: number) => (1 + ERROR) * (reach + radius) + LEAST_LENGTH;

/** What a search needs of the groups. */
export interface Grouping {
  readonly centres: VectorStore;
  /** By the slot of the centre. */
  readonly groups: readonly Group[];
  readonly signatures: Signatures;
  readonly sketches?: Sketches;
  /** The root mean square of all distances from a centre. */
  readonly typicalRadius: number;
  /** How many standard deviations a signature may be out by. */
  readonly deviations: number;
}

/** One query's way through the groups whose centres the tables offer. */
export class GroupSearch implements Visitor {
  candidates = 0;
  /** Groups are read nearest first, since that rules out most of the others. */
  private readonly waiting: { slot: number; distance: number }[] = [];
  /** To the centre of the nearest group that the query lies inside. */
  private homeDistance = Infinity;

  constructor(
    private readonly grouping: Grouping,
    private readonly query: Float32Array,
    private readonly shortlist: Shortlist,
  ) {}

  /** Instead of any offers, when the groups are too few to hash. Returns the number of candidates. */
  readAll(): number {
    const { centres, groups } = this.grouping;
    let nearest = -1;
    for (let slot = 0, least = Infinity; slot < groups.length; slot++) {
      const squared = centres.squaredDistance(slot, this.query, least);
      if (squared < least) [nearest, least] = [slot, squared];
    }
    if (nearest >= 0) this.read(nearest, NaN);
    for (let slot = 0; slot < groups.length; slot++) if (slot !== nearest) this.offer(slot);
    this.readWaiting();
    return this.candidates;
  }

  offer(slot: number): void {
    const { centres, groups } = this.grouping;
    const group = groups[slot];
    if (group.size === 1) return this.read(slot, NaN);
    const farthest = farthestUseful(group.radius, this.shortlist.reach());
    const squared = centres.squaredDistance(slot, this.query, farthest * farthest);
    if (squared > farthest * farthest) return;
    const distance = Math.sqrt(squared);
    if (distance > group.radius) this.waiting.push({ slot, distance });
    else {
      this.homeDistance = Math.min(this.homeDistance, distance);
      this.read(slot, distance);
    }
  }

  /** The tables hold centres, and that of a near vector's group may lie as far out as those of others do. */
  reach(): number {
    const { waiting, homeDistance } = this;
    const nearest = waiting.reduce((least, { distance }) => Math.min(least, distance), this.shortlist.reach());
    return Math.max(nearest, this.grouping.typicalRadius, homeDistance < Infinity ? homeDistance : 0);
  }

  readWaiting(): void {
    if (this.waiting.length === 0) return;
    const waiting = this.waiting.splice(0).sort((a, b) => a.distance - b.distance);
    for (const { slot, distance } of waiting) this.readIfUseful(slot, distance);
  }

  private readIfUseful(slot: number, distance: number): void {
    if (distance <= farthestUseful(this.grouping.groups[slot].radius, this.shortlist.reach()))
      this.read(slot, distance);
  }

  /** `distance` is to the centre, or NaN if that is not known. */
  private read(slot: number, distance: number): void {
    const { centres, groups, signatures, sketches, deviations } = this.grouping;
    const { query, shortlist } = this;
    const group = groups[slot];
    this.candidates += group.size;
    if (group.sketch) sketches!.screen(group, centres.row(slot), query, shortlist);
    else if (group.signatures && deviations < Infinity)
      signatures.screen(group, centres.row(slot), query, deviations, shortlist);
    else {
      const { size, slots, lengths, radius } = group;
      const slack = ERROR * (distance + radius) + LEAST_LENGTH;
      for (let member = 0; member < size; member++) {
        if (!(Math.abs(lengths[member] - distance) > shortlist.reach() + slack)) shortlist.offer(slots[member]);
      }
    }
  }
}
