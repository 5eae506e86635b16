export const REASONS = ['unknown', 'revoked', 'near-revoked', 'wrong-claim'] as const;

export interface Verdict {
  readonly accepted: boolean;
  /** Null unless accepted. */
  readonly identity: string | null;
  /** The best guess, rejection aside. */
  readonly nearest: string | null;
  readonly reason: (typeof REASONS)[number] | null;
  /** Larger for a stranger, on the scale of the model that decided. */
  readonly score: number;
  readonly model: 'network' | 'lsh';
  /** Of the network, whose features LSH uses too. */
  readonly version: number;
}

export const reject = (verdict: Verdict, reason: NonNullable<Verdict['reason']>): Verdict => ({
  ...verdict,
  accepted: false,
  identity: null,
  reason,
});

/** A claim can only turn an acceptance into a rejection. */
export const heldToClaim = (verdict: Verdict, claim?: string | null): Verdict =>
  verdict.accepted && typeof claim === 'string' && claim !== verdict.identity
    ? reject(verdict, 'wrong-claim')
    : verdict;
