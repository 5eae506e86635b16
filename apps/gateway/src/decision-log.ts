import { recordDecisions, trimDecisions, type Database } from '@radioprint/store';
import type { Verdict } from './deciding/verdict.js';

/** Callers choose the claims. Past this many rows in one batch, further claims are counted together. */
const MOST_ROWS_WITH_CLAIMS = 1000;
const ROWS_KEPT = 200_000;
const ROWS_BETWEEN_TRIMS = 5000;

interface Tally {
  actor: string | null;
  transmitter: string | null;
  details: Pick<Verdict, 'accepted' | 'reason' | 'model' | 'version'> & { claim: string | null; bursts: number };
}

/** Counts like decisions, and writes the counts now and then. A row for each burst would cost more than deciding on it. */
export class DecisionLog {
  private tallies = new Map<string, Tally>();
  private rowsSinceTrim = Infinity;

  constructor(
    private readonly db: Database,
    private readonly gateway: string,
  ) {}

  count(actor: string | null, { accepted, nearest, reason, model, version }: Verdict, claim: string | null): void {
    this.add({ actor, transmitter: nearest, details: { accepted, reason, claim, model, version, bursts: 1 } });
  }

  /** What cannot be written stays for the next time. */
  async flush(): Promise<void> {
    const tallies = [...this.tallies.values()];
    if (tallies.length === 0) return;
    this.tallies = new Map();
    await recordDecisions(this.db, this.gateway, tallies).catch((error: unknown) => {
      for (const tally of tallies) this.add(tally);
      throw error;
    });
    this.rowsSinceTrim += tallies.length;
    if (this.rowsSinceTrim < ROWS_BETWEEN_TRIMS) return;
    this.rowsSinceTrim = 0;
    await trimDecisions(this.db, this.gateway, ROWS_KEPT);
  }

  private add(tally: Tally): void {
    const { actor, transmitter, details } = tally;
    const keyOf = () =>
      JSON.stringify([actor, transmitter, details.reason, details.claim, details.model, details.version]);
    if (this.tallies.size >= MOST_ROWS_WITH_CLAIMS && !this.tallies.has(keyOf())) details.claim &&= '(other)';
    const counted = this.tallies.getOrInsert(keyOf(), tally);
    if (counted !== tally) counted.details.bursts += details.bursts;
  }
}
