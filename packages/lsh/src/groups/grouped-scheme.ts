// The fingerprints of one transmitter lie close together, so a query shares buckets with nearly all of them, many times
// over. Here near vectors form a group, the tables hold only its centre, and signatures tell its members apart. A vector
// with nothing near it is a group of one, so data without such structure is hashed as in the plain scheme.
import { InputError, meanOf } from '@radioprint/core';
import { checkPoint, checkWhole } from '../checks.js';
import { HashedStore } from '../hashing/hashed-store.js';
import type { Layout } from '../hashing/layout.js';
import type { Scheme } from '../hashing/scheme.js';
import type { LshSettings } from '../options.js';
import type { Shortlist } from '../search/shortlist.js';
import { VectorStore } from '../search/vector-store.js';
import { GroupSearch, type Grouping } from './group-search.js';
import { Group } from './group.js';
import { isFlat } from './principal-axes.js';
import { LEAST_SIGNED, Signatures } from './signatures.js';
import { Sketches } from './sketches.js';
import { Totals } from './totals.js';

/** A vector joins a group whose centre leaves at most this share of its squared distance from the mean of all. */
const JOINING_SHARE = 0.5;
/** Per table, before a vector starts a group of its own. A missed group costs only some speed. */
const JOINING_PROBES = 8;
/** A centre moves to the mean of its group each time that has grown by this factor. */
const RECENTRING_GROWTH = 4;
/** A smaller flat group is read in full, which is as quick as sketching the query. */
const LEAST_SKETCHED = 64;

/** Of the chance of a miss. */
const TABLES_SHARE = 0.5;

/** What a file holds of the groups. */
export interface StoredGroups {
  readonly centres: Float32Array;
  /** For each group in turn: `centredOn`, its size, and its members' slots. */
  readonly members: Int32Array;
  /** By group, 1 if it is flat. Early files have none. */
  readonly flat: Uint8Array;
}

export class GroupedScheme implements Scheme, Grouping {
  hashed: HashedStore;
  readonly centres: VectorStore;
  readonly groups: Group[] = [];
  readonly signatures: Signatures;
  /** Made for the first group that needs them. */
  sketches?: Sketches;
  readonly deviations: number;
  /** By the slot of the vector. */
  private readonly groupOf: Group[] = [];
  private totals: Totals;
  private readonly tolerated: number;

  constructor(
    private readonly store: VectorStore,
    private readonly settings: LshSettings,
    recall: number,
  ) {
    this.centres = new VectorStore(store.dimensions);
    this.hashed = new HashedStore(this.centres, settings);
    this.signatures = new Signatures(store, settings.seed);
    this.totals = new Totals(store);
    // A signature is allowed the whole chance of a miss, but loses only a neighbour that barely beats the next one. The
    // normal quantile is Shore's (1982).
    this.tolerated = TABLES_SHARE * (1 - recall);
    this.deviations = recall < 1 ? Math.max(0, 5.5556 * (1 - ((1 - recall) / recall) ** 0.1186)) : Infinity;
  }

  get typicalRadius(): number {
    const { squaredLengths } = this.totals;
    return squaredLengths > 0 ? Math.sqrt(squaredLengths / Math.max(1, this.store.size)) : 0;
  }

  takeAdditions(): void {
    const { store, groupOf } = this;
    for (let slot = groupOf.length; slot < store.size; slot++) this.totals.count(slot, 1);
    for (let slot = groupOf.length; slot < store.size; slot++) {
      const group = this.groupToJoin(store.row(slot));
      if (!group) this.formGroup([slot]);
      else if (group.size + 1 < RECENTRING_GROWTH * group.centredOn) this.join(group, slot);
      else {
        const slots = [...group.slots.subarray(0, group.size), slot];
        this.dissolve(group);
        this.formGroup(slots);
      }
    }
  }

  removeSlot(slot: number): void {
    const { store, groupOf } = this;
    const group = groupOf[slot];
    const member = group.slots.indexOf(slot);
    this.totals.squaredLengths -= group.lengths[member] ** 2;
    group.remove(member);
    if (group.sketch) this.sketches!.remove(group.sketch, member, group.size);
    if (group.size === 0) this.dissolve(group);
    this.totals.count(slot, -1);
    store.removeSlot(slot);
    const moved = groupOf.pop()!;
    if (slot < store.size) {
      groupOf[slot] = moved;
      moved.slots[moved.slots.indexOf(store.size)] = slot;
    }
    if (this.totals.isSpoilt) this.recount();
  }

  search(query: Float32Array, shortlist: Shortlist): number {
    const { prober } = this.hashed;
    const search = new GroupSearch(this, query, shortlist);
    if (this.hashed.layout.bits === 0) return search.readAll();
    prober.readOwnBuckets(query, search);
    // A waiting group is taken to hold the answer. If it holds less than was hoped, the search goes further out.
    for (let covered = -1; search.reach() > covered; search.readWaiting()) {
      prober.probeUntil(this.tolerated, this.settings.probes, search);
      covered = search.reach();
    }
    return search.candidates;
  }

  stored(): StoredGroups {
    const members = this.groups.flatMap(({ centredOn, size, slots }) => [centredOn, size, ...slots.subarray(0, size)]);
    const flat = Uint8Array.from(this.groups, (group) => +group.isFlat);
    return { centres: this.centres.stored().data, members: Int32Array.from(members), flat };
  }

  /** For a new scheme whose store is full. */
  restore({ centres, members, flat }: StoredGroups, layout: Layout): void {
    const { dimensions, size } = this.store;
    this.groupOf.length = size;
    let placed = 0;
    for (let at = 0, start = 0; at < members.length; start += dimensions) {
      const [centredOn, count] = members.subarray(at, (at += 2));
      const centre = centres.subarray(start, start + dimensions);
      checkPoint('A centre', centre, dimensions);
      checkWhole('The size of a group', count, 1, members.length - at);
      const slots = [...members.subarray(at, (at += count))];
      for (const slot of slots) checkWhole('A slot', slot, 0, size - 1);
      const group = this.addCentre(centre, centredOn, slots, flat[this.groups.length] === 1);
      for (const slot of slots) {
        if (this.groupOf[slot]) throw new InputError('A vector is in two groups.');
        this.totals.count(slot, 1);
        this.join(group, slot);
        placed++;
      }
    }
    if (placed < size) throw new InputError('A vector is in no group.');
    this.hashed = new HashedStore(this.centres, this.settings, layout);
  }

  private recount(): void {
    const totals = (this.totals = new Totals(this.store));
    for (let slot = 0; slot < this.store.size; slot++) totals.count(slot, 1);
    for (const { size, lengths } of this.groups)
      for (const length of lengths.subarray(0, size)) totals.squaredLengths += length ** 2;
  }

  private groupToJoin(vector: Float32Array): Group | undefined {
    const { centres, groups } = this;
    const { sum } = this.totals;
    const weight = 1 / this.store.size;
    let limit = 0;
    for (let i = 0; i < sum.length; i++) {
      const offset = vector[i] - weight * sum[i];
      limit += JOINING_SHARE * offset * offset;
    }
    let nearest: Group | undefined;
    const visitor = {
      offer(slot: number) {
        const squared = centres.squaredDistance(slot, vector, limit);
        if (squared > limit) return;
        limit = squared;
        nearest = groups[slot];
      },
    };
    // Fingerprints tend to come a transmitter at a time.
    const latest = this.groupOf.at(-1);
    if (latest) visitor.offer(centres.slotOf(latest.centreId)!);
    if (nearest && limit <= nearest.radius ** 2) return nearest;
    const { prober, layout } = this.hashed;
    if (layout.bits === 0) {
      for (let slot = 0; slot < groups.length; slot++) visitor.offer(slot);
      return nearest;
    }
    prober.readOwnBuckets(vector, visitor);
    if (!nearest) prober.probe(JOINING_PROBES, visitor);
    return nearest;
  }

  private formGroup(slots: number[]): void {
    const centre = new Float32Array(meanOf(slots.map((slot) => this.store.row(slot))));
    const group = this.addCentre(
      centre,
      slots.length,
      slots,
      slots.length >= LEAST_SIGNED && isFlat(this.store, slots, centre),
    );
    this.hashed.hashAdditions();
    for (const slot of slots) this.join(group, slot);
  }

  private addCentre(data: Float32Array, centredOn: number, slots: number[], flat: boolean): Group {
    const [id] = this.centres.addUnchecked({ data, rows: 1, cols: data.length });
    const signatures = flat ? undefined : this.signatures.columnsFor(centredOn);
    const sketch =
      flat && centredOn >= LEAST_SKETCHED
        ? (this.sketches ??= new Sketches(this.store)).create(slots, data)
        : undefined;
    const group = new Group(id, centredOn, flat, signatures, sketch);
    this.groups.push(group);
    return group;
  }

  private join(group: Group, slot: number): void {
    const centre = this.centres.row(this.centres.slotOf(group.centreId)!);
    const length = Math.fround(Math.sqrt(this.store.squaredDistance(slot, centre, Infinity)));
    const member = group.add(slot, length);
    group.signatures?.set(member, this.signatures.of(slot, centre));
    if (group.sketch) this.sketches!.add(group.sketch, member, slot, centre);
    this.totals.squaredLengths += length ** 2;
    this.groupOf[slot] = group;
  }

  private dissolve(group: Group): void {
    const { groups } = this;
    for (let member = 0; member < group.size; member++) this.totals.squaredLengths -= group.lengths[member] ** 2;
    const slot = this.centres.slotOf(group.centreId)!;
    this.hashed.removeSlot(slot);
    const moved = groups.pop()!;
    if (slot < groups.length) groups[slot] = moved;
  }
}
