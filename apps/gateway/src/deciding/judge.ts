import { setImmediate } from 'node:timers/promises';
import { Guard } from './guard.js';
import type { Member, Neighbours } from './neighbours.js';
import { reject, type Verdict } from './verdict.js';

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
  private readonly guard: Guard;

  constructor(
    private readonly neighbours: Neighbours,
    private readonly standing: Standing,
  ) {
    const enrolled = [...standing.enrolled.values()];
    this.everyone = new Set([...enrolled, ...standing.outliers]);
    this.guard = new Guard(neighbours, standing.revoked);
    this.hasNewcomers = enrolled.some(({ gate }) => gate);
  }

  /** `network` is what the run's detector says, with no regard to enrolments and revocations. */
  decide(network: Verdict, fingerprint: Float32Array | undefined): Verdict {
    if (!fingerprint) return reject(network, 'unknown');
    const verdict = this.asNewcomer(network, fingerprint) ?? this.asKnown(network);
    if (verdict.identity === null) return verdict;
    const member = this.standing.enrolled.get(verdict.identity)!;
    if (this.standing.revoked.has(member)) return reject(verdict, 'revoked');
    const rival = this.guard.objection(member, fingerprint);
    if (!rival) return verdict;
    return reject({ ...verdict, nearest: rival.member.name, score: rival.distance, model: 'lsh' }, 'near-revoked');
  }

  /** For each authorized transmitter, the share of its held-out bursts that are too like a revoked one's to pass. */
  async guardCosts(): Promise<Map<string, number>> {
    const costs = new Map<string, number>();
    for (const member of this.standing.enrolled.values()) {
      await setImmediate();
      if (!this.standing.revoked.has(member)) costs.set(member.name, this.guard.marginOf(member).cost);
    }
    return costs;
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
}
