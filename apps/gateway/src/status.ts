import { inspectRetraining, type GatewayModel, type GatewayTransmitter, type Roster } from '@radioprint/store';
import type { z } from 'zod';
import type { Gateway } from './gateway.js';
import type { retrainingSchema, statusSchema, transmitterSchema } from './http/schemas.js';
import { underWay, wantsRetraining } from './retraining/retrainer.js';
import { classesOf } from './retraining/study.js';

type Validation = z.output<typeof retrainingSchema>['validation'];

const summaryOf = ({ version, runKey, validation }: GatewayModel) => ({
  version,
  run: runKey,
  validation: validation as Validation,
});

export function describeTransmitter(
  gateway: Gateway,
  { name, role, enrolment, bursts, changedAt }: GatewayTransmitter,
): z.output<typeof transmitterSchema> {
  const model = gateway.model.enrolments.includes(enrolment) ? 'network' : 'lsh';
  return { name, state: role === 'revoked' ? role : 'authorized', model, bursts, since: changedAt.toISOString() };
}

/** The one that is under way or due, or else the last if it came to nothing. */
export async function describeRetraining(
  gateway: Gateway,
  roster: Roster,
): Promise<z.output<typeof retrainingSchema> | null> {
  const running = underWay(roster);
  if (running) {
    const { state, ...rest } = await inspectRetraining(gateway.db, running, gateway.hasOwnWorker);
    // The gateway has yet to act on a training that has ended.
    return { ...summaryOf(running), ...rest, state: state === 'trained' || state === 'failed' ? 'validating' : state };
  }
  const last = roster.retrainings.at(-1);
  if (gateway.retrains && wantsRetraining(roster)) {
    const { version, reason } = last ?? roster.serving;
    return { version: version + 1, run: null, validation: null, state: 'due', reason, progress: 0 };
  }
  if (!last) return null;
  return { ...summaryOf(last), state: last.status as 'failed' | 'rejected', reason: last.reason, progress: 1 };
}

export async function describeGateway(gateway: Gateway): Promise<z.output<typeof statusSchema>> {
  const roster = await gateway.roster();
  const transmitters = classesOf(roster).map((transmitter) => describeTransmitter(gateway, transmitter));
  const authorized = transmitters.filter(({ state }) => state === 'authorized');
  const { version } = gateway.model;
  return {
    name: gateway.name,
    shape: [...gateway.shape],
    authorized: authorized.length,
    byLsh: authorized.filter(({ model }) => model === 'lsh').length,
    revoked: transmitters.length - authorized.length,
    network: summaryOf(version === roster.serving.version ? roster.serving : gateway.model),
    retraining: await describeRetraining(gateway, roster),
  };
}
