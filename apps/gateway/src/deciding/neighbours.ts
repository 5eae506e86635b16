import { setImmediate } from 'node:timers/promises';
import { matrixFromRows } from '@radioprint/core';
import { LshIndex } from '@radioprint/lsh';
import type { Gate } from './gate.js';

/** A miss may let a revoked radio through, and the index is small, so it searches harder than by default. */
const RECALL = 0.999;
const ADDED_AT_ONCE = 64;

/** One enrolment, as one network sees it. */
export interface Member {
  readonly name: string;
  readonly heldOut: readonly Float32Array[];
  /** Only for those that the network has no class for. */
  readonly gate?: Gate;
}

/** The fingerprints of every enrolment that has been learnt. Each search says whose count, so nothing is ever removed. */
export class Neighbours {
  private readonly index: LshIndex;
  /** By the id of the fingerprint. */
  private readonly owners: Member[] = [];

  constructor(dimensions: number) {
    this.index = new LshIndex(dimensions, { recall: RECALL });
  }

  async add(member: Member, references: Float32Array[]): Promise<void> {
    for (let first = 0; first < references.length; first += ADDED_AT_ONCE) {
      await setImmediate();
      const ids = this.index.add(matrixFromRows(references.slice(first, first + ADDED_AT_ONCE)));
      for (const id of ids) this.owners[id] = member;
    }
  }

  nearest(fingerprint: Float32Array, among: ReadonlySet<Member>, radius = Infinity) {
    const filter = (id: number) => among.has(this.owners[id]);
    const found = this.index.search(fingerprint, { filter, radius }).neighbours.at(0);
    return found && found.distance <= radius ? { member: this.owners[found.id], distance: found.distance } : undefined;
  }
}
