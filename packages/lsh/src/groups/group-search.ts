import type { Visitor } from '../hashing/prober.js';
import type { Shortlist } from '../search/shortlist.js';
import type { VectorStore } from '../search/vector-store.js';
import type { Group } from './group.js';
import type { Signatures } from './signatures.js';

/** Covers the rounding of a radius to float32. */
const ROUNDING = 1 + 1e-6;

/** What a search needs of the groups. */
export interface Grouping {
  readonly centres: VectorStore;
  /** By the slot of the centre. */
  readonly groups: readonly Group[];
  readonly signatures: Signatures;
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

  offer(slot: number): void {
    const { centres, groups } = this.grouping;
    const group = groups[slot];
    if (group.size === 1) return this.read(slot);
    const farthest = this.farthestUseful(group);
    const squared = centres.squaredDistance(slot, this.query, farthest * farthest);
    if (squared > farthest * farthest) return;
    const distance = Math.sqrt(squared);
    if (distance > group.radius) this.waiting.push({ slot, distance });
    else {
      this.homeDistance = Math.min(this.homeDistance, distance);
      this.read(slot);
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
    for (const { slot, distance } of useful.sort((a, b) => a.distance - b.distance)) {
      if (distance <= this.farthestUseful(groups[slot])) this.read(slot);
    }
  }

  /** For its centre, by the triangle inequality. */
  private farthestUseful({ radius }: Group): number {
    return ROUNDING * (this.shortlist.reach() + radius);
  }

  private read(slot: number): void {
    const { centres, groups, signatures, deviations } = this.grouping;
    const { query, shortlist } = this;
    const group = groups[slot];
    this.candidates += group.size;
    if (group.signatures && deviations < Infinity)
      signatures.screen(group, centres.row(slot), query, deviations, shortlist);
    else for (let member = 0; member < group.size; member++) shortlist.offer(group.slots[member]);
  }
}
