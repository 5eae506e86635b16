import type { Database } from '../database.js';
import { query, sql, storable } from '../sql.js';
import { deleteStudies } from '../studies.js';
import { changeGateway } from './change.js';
import type { GatewayModel } from './roster.js';
import type { ModelHashes } from './run-files.js';

type ModelId = Pick<GatewayModel, 'gatewayName' | 'version'>;

const inTraining = ({ gatewayName, version }: ModelId) => ({ gatewayName, version, status: 'training' as const });

/** False if another process has begun this version. With no study, it is only there to be ended as failed. */
export function beginRetraining(
  db: Database,
  model: ModelId & Pick<GatewayModel, 'enrolments'> & { studyId?: number; runKey?: string },
  actor: string | null,
): Promise<boolean> {
  const { gatewayName, version, runKey } = model;
  return changeGateway(db, gatewayName, async (tx) => {
    if (await tx.gatewayModel.count({ where: { gatewayName, version: { gte: version } } })) return undefined;
    await tx.gatewayModel.createMany({ data: { ...model, status: 'training' } });
    return { kind: 'retraining', actor, details: { version, run: runKey } };
  });
}

export interface RetrainingProgress {
  state: 'waiting' | 'training' | 'trained' | 'failed';
  /** Why it waits, or failed. */
  reason: string | null;
  /** The share of the training that is done. */
  progress: number;
}

interface TaskRow {
  status: string;
  reason: string | null;
  progress: number;
  mode: string;
  study: string;
  queue: string;
  served: boolean;
}

/** With `hasOwnWorker`, the caller starts a worker if no other is running. */
export async function inspectRetraining(
  db: Database,
  { studyId }: GatewayModel,
  hasOwnWorker: boolean,
): Promise<RetrainingProgress> {
  const tasks = await query<TaskRow>(
    db,
    sql`SELECT status::text, reason, progress, mode::text, name || '@' || revision AS study, task.queue, EXISTS (
          SELECT FROM worker WHERE lease_until > now() AND task.queue = ANY(queues) AND paused_because IS NULL) AS served
        FROM study JOIN study_task ON study_id = id JOIN task ON key = task_key WHERE id = ${studyId} ORDER BY position`,
  );
  if (tasks.length === 0) return { state: 'failed', reason: 'Its study was deleted.', progress: 0 };
  const [{ mode, study, queue, served, ...training }] = tasks;
  const progress = training.status === 'succeeded' ? 1 : training.progress;
  const failure = tasks.find(({ status }) => status === 'failed' || status === 'diverged');
  if (failure) return { state: 'failed', reason: failure.reason, progress };
  if (tasks.every(({ status }) => status === 'succeeded')) return { state: 'trained', reason: null, progress };
  if (mode === 'cancelled') {
    return { state: 'waiting', reason: `It was cancelled. \`radioprint retry ${study}\` carries it on.`, progress };
  }
  if (served || hasOwnWorker) return { state: 'training', reason: null, progress };
  return { state: 'waiting', reason: `No worker serves ${queue}. Start \`radioprint worker\`.`, progress };
}

/** The model that serves stays. */
export function endRetraining(
  db: Database,
  model: ModelId,
  { status, reason, validation }: { status: 'failed' | 'rejected'; reason: string; validation?: object },
): Promise<boolean> {
  return changeGateway(db, model.gatewayName, async (tx) => {
    const outcome = { reason: storable(reason), validation };
    const { count } = await tx.gatewayModel.updateMany({ where: inTraining(model), data: { status, ...outcome } });
    return count > 0 ? { kind: status, details: { version: model.version, ...outcome } } : undefined;
  });
}

/** Makes a retrained model the one that serves. False if the gateway has changed since it was validated at `stamp`. */
export async function swapModel(
  db: Database,
  model: GatewayModel,
  { weightsHash, detectorHash }: ModelHashes,
  { stamp, validation }: { stamp: string; validation: object },
): Promise<boolean> {
  const { gatewayName, version, runKey } = model;
  let spentStudies: number[] = [];
  const swapped = await changeGateway(db, gatewayName, async (tx, current) => {
    if (current !== stamp) return undefined;
    const data = { status: 'serving' as const, weightsHash, detectorHash, validation };
    if ((await tx.gatewayModel.updateMany({ where: inTraining(model), data })).count === 0) return undefined;
    const where = { gatewayName, version: { lt: version } };
    spentStudies = (await tx.gatewayModel.findMany({ where })).flatMap(({ studyId }) => studyId ?? []);
    await tx.gatewayModel.deleteMany({ where });
    return { kind: 'swapped', details: { version, run: runKey, validation } };
  });
  // Each holds a copy of all the bursts.
  if (spentStudies.length > 0) await deleteStudies(db, spentStudies);
  return swapped;
}
