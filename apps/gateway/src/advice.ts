// What an operator is told about an enrolment or a revocation.
import { HttpError } from '@radioprint/http';
import { liveWorkers, type Database, type GatewayTransmitter } from '@radioprint/store';
import type { Verdict } from './deciding/verdict.js';

export const nameIsTaken = ({ name, role }: GatewayTransmitter) =>
  new HttpError(
    409,
    role === 'revoked'
      ? `"${name}" was revoked. If this is that radio, send "replace": true. ` +
          'Give any other radio a new name, so that the revoked one stays recognised.'
      : `"${name}" is enrolled already. Send "replace": true to replace its bursts.`,
  );

const LOOKALIKE_SHARE = 1 / 3;

const ofRevoked = (verdicts: Verdict[]) => verdicts.filter(({ reason }) => reason?.endsWith('revoked'));

/** Replacing a revoked radio's bursts with another's would erase all that keeps it from passing under other names. */
export function refuseToForget(name: string, verdicts: Verdict[]): void {
  const own = ofRevoked(verdicts).filter(({ nearest }) => nearest === name);
  if (own.length >= LOOKALIKE_SHARE * verdicts.length) return;
  throw new HttpError(
    409,
    `Only ${own.length} of ${verdicts.length} bursts look like those of the revoked "${name}". Give another radio a new ` +
      'name, so that the revoked one stays recognised. If you know that this is the same radio, send "force": true.',
  );
}

/** A revoked radio must not come back under a new name by mistake. `verdicts` are on the sample bursts. */
export function refuseIfRevoked(name: string, verdicts: Verdict[]): void {
  const suspect = ofRevoked(verdicts).filter(({ nearest }) => nearest !== name);
  if (suspect.length < LOOKALIKE_SHARE * verdicts.length) return;
  throw new HttpError(
    409,
    `${suspect.length} of ${verdicts.length} bursts look like a revoked transmitter's, such as "${suspect[0].nearest}". ` +
      'If you know that this is another radio, send "force": true.',
  );
}

/** How well an enrolment took, from the verdicts on its own bursts. */
export async function reportEnrolment(
  gateway: { db: Database; retrains: boolean; hasOwnWorker: boolean },
  name: string,
  { before, after }: Record<'before' | 'after', Verdict[]>,
) {
  const heldOutAccepted = after.filter(({ identity }) => identity === name).length / after.length;
  const warnings = [];
  if (heldOutAccepted < 0.5) warnings.push('Fewer than half of its held-out bursts are accepted. Enrol more of them.');
  for (const [other, { length }] of Map.groupBy(before, ({ identity }) => identity)) {
    if (other === null || other === name || length <= before.length / 2) continue;
    warnings.push(
      `Most of these bursts passed as "${other}" until now. If it is the same radio, revoke both or neither.`,
    );
  }
  if (gateway.retrains && !gateway.hasOwnWorker && (await liveWorkers(gateway.db)).length === 0) {
    warnings.push('No worker is running, so LSH answers for it until one is. Start `radioprint worker`.');
  }
  return { heldOutAccepted, warnings };
}

const NOTABLE_COST = 0.2;

/** Of radios that the network cannot tell from a revoked one, and so shuts out with it. */
export function warnOfLookalikes(guardCosts: Map<string, number>): string[] {
  return [...guardCosts]
    .filter(([, cost]) => cost >= NOTABLE_COST)
    .map(
      ([name, cost]) =>
        `${Math.round(100 * cost)}% of the held-out bursts of "${name}" are too like a revoked transmitter's to be accepted.`,
    );
}
