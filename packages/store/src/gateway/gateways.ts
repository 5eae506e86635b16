import type { Database } from '../database.js';
import type { GatewayTransmitter } from '../generated/client.js';
import { deleteStudies } from '../studies.js';
import type { ModelHashes } from './run-files.js';

export type NewTransmitter = Omit<GatewayTransmitter, 'gatewayName' | 'changedAt'>;

interface NewGateway extends ModelHashes {
  name: string;
  runKey: string;
  settings: object;
  transmitters: NewTransmitter[];
}

/** Its artifacts must be stored already. Nothing happens if the name is taken. */
export function createGateway(db: Database, gateway: NewGateway): Promise<void> {
  const { name: gatewayName, runKey, settings, transmitters, weightsHash, detectorHash } = gateway;
  const authorized = transmitters.filter(({ role }) => role === 'authorized');
  return db.prisma.$transaction(async (tx) => {
    const data = { name: gatewayName, runKey, settings };
    if ((await tx.gateway.createMany({ data, skipDuplicates: true })).count === 0) return;
    await tx.gatewayTransmitter.createMany({ data: transmitters.map((row) => ({ gatewayName, ...row })) });
    const enrolments = authorized.map(({ enrolment }) => enrolment);
    await tx.gatewayModel.createMany({
      data: { gatewayName, version: 1, status: 'serving', enrolments, runKey, weightsHash, detectorHash },
    });
    const details = { run: runKey, authorized: authorized.map(({ name }) => name) };
    await tx.gatewayEvent.createMany({ data: { gatewayName, kind: 'created', details } });
  });
}

export function listGateways(db: Database) {
  return db.prisma.gateway.findMany({
    include: { transmitters: { select: { role: true } }, models: { orderBy: { version: 'asc' } } },
    orderBy: { name: 'asc' },
  });
}

export type GatewayRecord = Awaited<ReturnType<typeof listGateways>>[number];

/** With its audit log and its retrainings' studies. Its artifacts are left to `collectArtifacts`. */
export async function deleteGateway(db: Database, { name, models }: GatewayRecord): Promise<void> {
  await db.prisma.gateway.deleteMany({ where: { name } });
  await deleteStudies(
    db,
    models.flatMap(({ studyId }) => studyId ?? []),
  );
}
