import type { Visitor } from '../hashing/prober.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import type { Group } from './group.js';
import type { Signatures } from './signatures.js';
import type { Sketches } from './sketches.js';

/** Covers the rounding of a radius, and of the distance to a centre, to float32. */
const ROUNDING = 1 + 4e-6;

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

/** For `readAll`, by the slot of the centre. */
let squares = new Float64Array(0);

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
  ) {
    grouping.centres.rows.aimAt(query);
  }

  /** Instead of any offers, when the groups are too few to hash. Returns the number of candidates. */
  readAll(): number {
    const { centres, groups } = this.grouping;
    if (squares.length < groups.length) squares = new Float64Array(2 * groups.length);
    let nearest = -1;
    let least = Infinity;
    for (let slot = 0; slot < groups.length; slot++) {
      squares[slot] = centres.rows.leastSquare(slot, Infinity);
      if (squares[slot] < least) least = squares[(nearest = slot)];
    }
    if (nearest >= 0) this.readIfUseful(nearest, Math.sqrt(least));
    for (let slot = 0; slot < groups.length; slot++) {
      const distance = Math.sqrt(squares[slot]);
      if (slot !== nearest && distance <= this.farthestUseful(groups[slot])) this.waiting.push({ slot, distance });
    }
    this.readWaiting();
    return this.candidates;
  }

  offer(slot: number): void {
    const { centres, groups } = this.grouping;
    const group = groups[slot];
    if (group.size === 1) return this.read(slot, NaN);
    const farthest = this.farthestUseful(group);
    const squared = centres.rows.leastSquare(slot, farthest * farthest);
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
    const { groups } = this.grouping;
    const useful = this.waiting.splice(0).filter(({ slot, distance }) => distance <= this.farthestUseful(groups[slot]));
    for (const { slot, distance } of useful.sort((a, b) => a.distance - b.distance)) this.readIfUseful(slot, distance);
  }

  private readIfUseful(slot: number, distance: number): void {
    if (distance <= this.farthestUseful(this.grouping.groups[slot])) this.read(slot, distance);
  }

  /** For its centre, by the triangle inequality. */
  private farthestUseful({ radius }: Group): number {
    return ROUNDING * (this.shortlist.reach() + radius);
  }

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
      const slack = (ROUNDING - 1) * (distance + radius);
      for (let member = 0; member < size; member++) {
        if (!(Math.abs(lengths[member] - distance) > shortlist.reach() + slack)) shortlist.offer(slots[member]);
      }
    }
  }
}
