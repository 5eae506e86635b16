import type { Member, Neighbours } from './neighbours.js';
import { reject, type Verdict } from './verdict.js';

/** An accepted burst must be up to this many times as near to its identity as to any revoked transmitter. */
const WIDEST_MARGIN = 2;
/** The share of a transmitter's held-out bursts that a margin above 1 may cost it. */
const MARGIN_COST = 0.05;

export interface Standing {
  /** By name: the authorized and the revoked. */
  readonly enrolled: ReadonlyMap<string, Member>;
  readonly revoked: ReadonlySet<Member>;
  readonly outliers: readonly Member[];
}

/** The rules of one network and one authorized set. docs/gateway.md gives them in words. */
export class Judge {
  private readonly everyone: Set<Member>;
  private readonly hasNewcomers: boolean;
  private readonly margins = new Map<Member, number>();

  constructor(
    private readonly neighbours: Neighbours,
    private readonly standing: Standing,
  ) {
    const enrolled = [...standing.enrolled.values()];
    this.everyone = new Set([...enrolled, ...standing.outliers]);
    this.hasNewcomers = enrolled.some(({ gate }) => gate);
  }

  /** `network` is what the run's detector says, with no regard to enrolments and revocations. */
  decide(network: Verdict, fingerprint: Float32Array | undefined): Verdict {
    if (!fingerprint) return reject(network, 'unknown');
    const verdict = this.asNewcomer(network, fingerprint) ?? this.asKnown(network);
    if (verdict.identity === null) return verdict;
    const member = this.standing.enrolled.get(verdict.identity)!;
    if (this.standing.revoked.has(member)) return reject(verdict, 'revoked');
    return this.standing.revoked.size > 0 ? this.guarded(verdict, member, fingerprint) : verdict;
  }

  /** A class counts only while its name still means the radio that it was trained on. */
  private asKnown(network: Verdict): Verdict {
    const member = network.identity === null ? undefined : this.standing.enrolled.get(network.identity);
    return member && !member.gate ? network : reject(network, 'unknown');
  }

  /** The network would take a newcomer for a stranger or for someone else, so where one is nearest, LSH decides. */
  private asNewcomer({ version }: Verdict, fingerprint: Float32Array): Verdict | undefined {
    const found = this.hasNewcomers ? this.neighbours.nearest(fingerprint, this.everyone) : undefined;
    if (!found?.member.gate) return undefined;
    const { name, gate } = found.member;
    const score = found.distance;
    const verdict = {
      accepted: true,
      identity: name,
      nearest: name,
      reason: null,
      score,
      model: 'lsh',
      version,
    } as const;
    return gate(fingerprint) ? verdict : reject(verdict, 'unknown');
  }

  /** Keeps a revoked radio from passing under another name. */
  private guarded(verdict: Verdict, member: Member, fingerprint: Float32Array): Verdict {
    const margin = this.margins.getOrInsertComputed(member, () => this.marginOf(member));
    const { revoked } = this.rivalry(member, fingerprint, margin);
    if (!revoked) return verdict;
    return reject({ ...verdict, nearest: revoked.member.name, score: revoked.distance, model: 'lsh' }, 'near-revoked');
  }

  private rivalry(member: Member, fingerprint: Float32Array, margin: number) {
    const own = this.neighbours.nearest(fingerprint, new Set([member]))?.distance ?? Infinity;
    return { own, revoked: this.neighbours.nearest(fingerprint, this.standing.revoked, margin * own) };
  }

  /** Narrower for a transmitter that resembles a revoked one, which would otherwise be shut out with it. */
  private marginOf(member: Member): number {
    const ratios = Float64Array.from(member.heldOut, (fingerprint) => {
      const { own, revoked } = this.rivalry(member, fingerprint, WIDEST_MARGIN);
      return revoked ? revoked.distance / own || 0 : WIDEST_MARGIN;
    }).sort();
    return Math.max(1, ratios.at(Math.floor(MARGIN_COST * ratios.length)) ?? 1);
  }
}
