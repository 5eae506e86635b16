import type { Member, Neighbours } from './neighbours.js';

const USUAL_MARGIN = 2;
/** The share of a transmitter's held-out bursts that a margin may cost it, unless a revoked radio would get through. */
const FAIR_COST = 0.05;
/** A revoked radio's next burst may stray further than its held-out ones did. */
const HEADROOM = 1.25;
/** So many mislabelled bursts of a revoked radio cannot widen a margin past the usual, and shut their sender out. */
const STRAYS = 1;
/** Past this cost the two cannot be told apart, and what still passed would be as likely the revoked radio's. */
const HOPELESS_COST = 0.8;

const widened = (distance: number, margin: number) => (margin === Infinity ? margin : margin * distance);

/** By the revoked, then by the authorized. They stay true as long as the network does. */
const marginsNeeded = new WeakMap<Member, Map<Member, number>>();

/**
 * Keeps a revoked radio from passing under another name: an accepted burst must be nearer to its identity than to any
 * revoked transmitter, by a factor of at least 1.
 */
export class Guard {
  private readonly margins = new Map<Member, { margin: number; cost: number }>();

  constructor(
    private readonly neighbours: Neighbours,
    private readonly revoked: ReadonlySet<Member>,
  ) {}

  /** The revoked transmitter that is too near for this to be accepted as `member`, if there is one. */
  objection(member: Member, fingerprint: Float32Array) {
    if (this.revoked.size === 0) return undefined;
    const radius = widened(this.distanceTo(member, fingerprint), this.marginOf(member).margin);
    return this.neighbours.nearest(fingerprint, this.revoked, radius);
  }

  /** `cost` is the share of the member's held-out bursts that the margin stops. */
  marginOf(member: Member): { margin: number; cost: number } {
    return this.margins.getOrInsertComputed(member, () => {
      const needed = Math.max(1, ...[...this.revoked].map((revoked) => this.marginToStop(revoked, member)));
      const ratios = Float64Array.from(member.heldOut, (fingerprint) => {
        const own = this.distanceTo(member, fingerprint);
        const rival = this.neighbours.nearest(fingerprint, this.revoked, widened(own, Math.max(USUAL_MARGIN, needed)));
        return rival ? rival.distance / own || 0 : Infinity;
      }).sort();
      const fair = ratios.at(Math.floor(FAIR_COST * ratios.length)) ?? 1;
      const margin = Math.max(needed, Math.min(USUAL_MARGIN, fair));
      const cost = ratios.filter((ratio) => ratio < margin).length / (ratios.length || 1);
      return cost > HOPELESS_COST ? { margin: Infinity, cost: 1 } : { margin, cost };
    });
  }

  /** What stops the held-out bursts of `revoked` from passing as `member`. */
  private marginToStop(revoked: Member, member: Member): number {
    return marginsNeeded.getOrInsert(revoked, new Map()).getOrInsertComputed(member, () => {
      const margins = revoked.heldOut.map((fingerprint) => {
        const reach = HEADROOM * this.distanceTo(revoked, fingerprint);
        return reach / this.distanceTo(member, fingerprint, reach) || 0;
      });
      const [widest = 0, ...others] = margins.sort((a, b) => b - a);
      return Math.max(Math.min(USUAL_MARGIN, widest), others.at(STRAYS - 1) ?? 0);
    });
  }

  private distanceTo(member: Member, fingerprint: Float32Array, radius?: number): number {
    return this.neighbours.nearest(fingerprint, new Set([member]), radius)?.distance ?? Infinity;
  }
}
