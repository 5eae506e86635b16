import { withRoom } from '../arrays.js';
import type { HashTables } from './hash-tables.js';
import { MissChance } from './miss-chance.js';
import { ProbeSequence } from './probe-sequence.js';

/** What a search does with the slots that it meets. */
interface Taker {
  /** Once for each slot. */
  offer(slot: number): void;
}

export interface Visitor extends Taker {
  /** How far from the query a vector that has not been offered would still matter. */
  reach(): number;
}

/** Probing gives way to reading everything after one probe for this many vectors, which costs about half as much. */
const VECTORS_PER_PROBE = 4;
/** The reach is looked at again each time the probes have grown by this factor. */
const ROUND_GROWTH = 2;
const LAST_STAMP = 255;

/** Decides which buckets a search reads. It keeps its working memory from one search to the next. */
export class Prober {
  private readonly sequence: ProbeSequence;
  private readonly missChance: MissChance;
  /** The table and the cost of each probe so far, other than of the query's own buckets. */
  private probes = new Int32Array(0);
  /** By slot: the stamp of the last search that met it. */
  private stamps = new Uint8Array(0);
  private stamp = 0;
  private met = 0;

  constructor(readonly tables: HashTables) {
    this.sequence = new ProbeSequence(tables.planes);
    this.missChance = new MissChance(tables.planes, this.sequence.planeCosts);
  }

  /** Starts a search with the query's own bucket in each table. One of the other methods may then take it further. */
  readOwnBuckets(query: Float32Array, visitor: Taker): void {
    const { planes, layout, size } = this.tables;
    if (size > this.stamps.length) this.stamps = withRoom(this.stamps, size);
    if (this.stamp === LAST_STAMP) this.stamps.fill((this.stamp = 0));
    this.stamp++;
    this.met = 0;
    planes.project(query, 0, layout.centre);
    for (let table = 0; table < planes.tables; table++) this.read(table, planes.codes[table], visitor);
  }

  /** To `perTable` × L buckets in all. */
  probe(perTable: number, visitor: Taker): void {
    if (perTable === 1) return;
    const { sequence } = this;
    sequence.start();
    for (let left = (perTable - 1) * this.tables.planes.tables; left > 0 && sequence.advance(); left--) {
      this.read(sequence.table, sequence.code, visitor);
    }
  }

  /** Until a vector within the visitor's reach is missed with chance `tolerated` or less, or `perTable` runs out. */
  probeUntil(tolerated: number, perTable: number | undefined, visitor: Visitor): void {
    const { planes, size } = this.tables;
    if (this.met === size) return;
    if (perTable !== undefined) this.hasMetChance(tolerated, (perTable - 1) * planes.tables, visitor);
    else if (tolerated === 0 || !this.hasMetChance(tolerated, size / VECTORS_PER_PROBE, visitor)) {
      for (let slot = 0; slot < size; slot++) if (this.stamps[slot] !== this.stamp) visitor.offer(slot);
      this.met = size;
    }
  }

  /** Probes. A nearer neighbour is easier to be sure of, so each round may end it sooner. */
  private hasMetChance(tolerated: number, allowed: number, visitor: Visitor): boolean {
    const { sequence, missChance } = this;
    sequence.start();
    for (let used = 0, pause = this.tables.planes.tables, assumed = NaN; ; pause *= ROUND_GROWTH) {
      const reach = visitor.reach();
      if (reach !== assumed) {
        missChance.start((assumed = reach));
        for (let at = 0; at < 2 * used; at += 2) missChance.countProbe(this.probes[at], this.probes[at + 1]);
      }
      for (; used < pause && missChance.value > tolerated; used++) {
        if (used >= allowed || !sequence.advance()) return false;
        const { table, code, cost } = sequence;
        this.read(table, code, visitor);
        missChance.countProbe(table, cost);
        if (2 * used === this.probes.length) this.probes = withRoom(this.probes, 2 * used + 2);
        this.probes[2 * used] = table;
        this.probes[2 * used + 1] = cost;
      }
      if (missChance.value <= tolerated) return true;
    }
  }

  private read(table: number, code: number, visitor: Taker): void {
    const { stamps, stamp } = this;
    const buckets = this.tables.buckets[table];
    const entry = buckets.find(code);
    for (let at = buckets.startOf(entry), end = at + buckets.countOf(entry); at < end; at++) {
      const slot = buckets.pool[at];
      if (stamps[slot] === stamp) continue;
      stamps[slot] = stamp;
      this.met++;
      visitor.offer(slot);
    }
  }
}
