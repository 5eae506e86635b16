import type { Database } from '../database.js';
import type { GatewayModel, GatewayTransmitter } from '../generated/client.js';
import { openPool } from '../pool.js';
import { changeGateway, goneError } from './change.js';
import type { NewTransmitter } from './gateways.js';
import type { ModelHashes } from './run-files.js';

export type { GatewayModel, GatewayTransmitter };

/** A gateway's state at one moment. It is never changed. */
export interface Roster {
  readonly stamp: string;
  readonly settings: unknown;
  readonly transmitters: ReadonlyMap<string, GatewayTransmitter>;
  readonly serving: GatewayModel & ModelHashes;
  /** Since the last swap, oldest first. */
  readonly retrainings: readonly GatewayModel[];
}

export interface RosterWatch {
  /** Holds every change that was committed before the call, by any process. It is the same object until one is. */
  read(): Promise<Roster>;
  close(): Promise<void>;
}

const STAMP_TIMEOUT_MS = 5000;

/** The stamp is read first. So the rest may be newer than the stamp says, which costs one more reading, but never older. */
async function readRoster(db: Database, name: string): Promise<Roster> {
  const gateway = await db.prisma.gateway.findUnique({
    where: { name },
    include: { transmitters: { orderBy: { name: 'asc' } }, models: { orderBy: { version: 'asc' } } },
  });
  if (!gateway) throw goneError(name);
  const { stamp, settings, transmitters, models } = gateway;
  const [serving, ...retrainings] = models;
  const byName = new Map(transmitters.map((transmitter) => [transmitter.name, transmitter]));
  return { stamp, settings, transmitters: byName, serving: serving as Roster['serving'], retrainings };
}

export function watchRoster(db: Database, name: string): RosterWatch {
  // Its own connections, so that a request never waits behind an upload.
  const pool = openPool(db.url, 2);
  const text = 'SELECT stamp FROM gateway WHERE name = $1';
  let known: Roster | undefined;
  return {
    async read() {
      const statement = { name: 'stamp', text, values: [name], query_timeout: STAMP_TIMEOUT_MS };
      const [row] = (await pool.query<{ stamp: string }>(statement)).rows;
      if (known && known.stamp === row?.stamp) return known;
      return (known = await readRoster(db, name));
    },
    close: () => pool.end(),
  };
}

/** `replacing` is the authorized or revoked enrolment that has the name. False if that has changed meanwhile. */
export function enrolTransmitter(
  db: Database,
  gatewayName: string,
  transmitter: NewTransmitter,
  { actor, replacing, force }: { actor: string | null; replacing?: GatewayTransmitter; force: boolean },
): Promise<boolean> {
  const { name, bursts, trainingHash } = transmitter;
  return changeGateway(db, gatewayName, async (tx) => {
    const where = { gatewayName, name };
    const earlier = await tx.gatewayTransmitter.findFirst({
      where: { ...where, role: { in: ['authorized', 'revoked'] } },
    });
    if (earlier?.enrolment !== replacing?.enrolment || earlier?.role !== replacing?.role) return undefined;
    await tx.gatewayTransmitter.deleteMany({ where });
    await tx.gatewayTransmitter.createMany({ data: { gatewayName, ...transmitter } });
    const details = { bursts, hash: trainingHash, ...(earlier && { was: earlier.role }), ...(force && { force }) };
    return { kind: 'enrolled', actor, transmitter: name, details };
  });
}

/** False if it was not authorized. */
export function revokeTransmitter(db: Database, gatewayName: string, name: string, actor: string | null) {
  return changeGateway(db, gatewayName, async (tx) => {
    const { count } = await tx.gatewayTransmitter.updateMany({
      where: { gatewayName, name, role: 'authorized' },
      data: { role: 'revoked', changedAt: new Date() },
    });
    return count > 0 ? { kind: 'revoked', actor, transmitter: name, details: {} } : undefined;
  });
}
