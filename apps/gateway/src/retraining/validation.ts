import type { Roster } from '@radioprint/store';
import { inBatches } from '../deciding/batcher.js';
import type { Recogniser } from '../deciding/recogniser.js';

/** Two trainings on the same bursts differ by about this much, so a smaller loss is no evidence. */
const BALANCE_SLACK = 0.03;
const STRANGER_SLACK = 0.1;

/** What the whole gateway, LSH and guard included, does with the held-out bursts. Shares are means over transmitters. */
export interface Scorecard {
  /** The share of authorized transmitters' bursts that are accepted under the right name. */
  genuine: number;
  /** The share of strangers' bursts that are accepted. Null if the run had none. */
  strangers: number | null;
  /** How many bursts of revoked transmitters are accepted, under any name. */
  revoked: number;
  byTransmitter: { name: string; genuine: number }[];
}

const mean = (values: number[]) => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);

export async function scorecardOf(recogniser: Recogniser, roster: Roster): Promise<Scorecard> {
  const byTransmitter: Scorecard['byTransmitter'] = [];
  const strangers: number[] = [];
  let revoked = 0;
  for (const { name, role, heldOutHash } of roster.transmitters.values()) {
    const verdicts = await inBatches(await recogniser.read(heldOutHash), async (batch) =>
      recogniser.decide(roster, await recogniser.embed(batch)),
    );
    if (verdicts.length === 0) continue;
    const accepted = verdicts.filter((verdict) => verdict.accepted);
    if (role === 'revoked') revoked += accepted.length;
    else if (role === 'stranger') strangers.push(accepted.length / verdicts.length);
    else
      byTransmitter.push({
        name,
        genuine: accepted.filter(({ identity }) => identity === name).length / verdicts.length,
      });
  }
  return {
    genuine: mean(byTransmitter.map(({ genuine }) => genuine)) ?? 0,
    strangers: mean(strangers),
    revoked,
    byTransmitter,
  };
}

const percent = (share: number | null) => `${Math.round(100 * (share ?? 0))}%`;
const balanceOf = ({ genuine, strangers }: Scorecard) => (strangers === null ? genuine : (genuine + 1 - strangers) / 2);

/** Why the candidate may not take over from what serves now, if there is a reason. */
export function objectionTo(candidate: Scorecard, serving: Scorecard): string | undefined {
  if (candidate.revoked > serving.revoked) {
    return `It accepts ${candidate.revoked} held-out bursts of revoked transmitters, against ${serving.revoked} now.`;
  }
  if ((candidate.strangers ?? 0) > (serving.strangers ?? 0) + STRANGER_SLACK) {
    return `It accepts ${percent(candidate.strangers)} of strangers' bursts, against ${percent(serving.strangers)} now.`;
  }
  for (const [i, { name, genuine }] of candidate.byTransmitter.entries()) {
    const now = serving.byTransmitter[i].genuine;
    if (genuine < now / 2)
      return `It accepts ${percent(genuine)} of the bursts of "${name}", against ${percent(now)} now.`;
  }
  const [balance, now] = [candidate, serving].map(balanceOf);
  if (balance < now - BALANCE_SLACK)
    return `Its balanced accuracy is ${percent(balance)}, against ${percent(now)} now.`;
  return undefined;
}
