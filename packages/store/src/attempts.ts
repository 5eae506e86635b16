import { randomUUID } from 'node:crypto';
import { storeArtifact } from './artifacts.js';
import type { Database, Transaction } from './database.js';
import type { AttemptOutcome, Prisma, Task } from './generated/client.js';
import { LEASE, settleWaitingTasks } from './reconcile.js';

// A task may be tried many times, but only the attempt whose token it holds can change it.

const MAX_CRASHES = 3;

export interface Claim {
  key: string;
  token: string;
}

export interface ClaimedTask extends Claim, Pick<Task, 'kind' | 'spec' | 'datasetHash' | 'inputKey'> {
  /** The input task's artifacts, as role to hash. */
  inputs: Record<string, string>;
}

export interface TaskResult {
  status: 'succeeded' | 'diverged';
  reason?: string;
  warnings?: string[];
  artifacts: Record<string, Uint8Array>;
  metrics?: Record<string, { value: number | null; reason?: string }>;
  confusion?: number[][];
  epochs?: { epoch: number; loss: number; accuracy: number; learningRate: number }[];
  hardware: object;
  computeSeconds: number;
}

/** Returns nothing when the task is not queued any more, or when no active study wants it. */
export function claimTask(
  db: Database,
  key: string,
  worker: { host: string; codeVersion: string },
): Promise<ClaimedTask | undefined> {
  return db.prisma.$transaction(async (tx) => {
    const token = randomUUID();
    const [task] = await tx.$queryRaw<Omit<ClaimedTask, keyof Claim>[]>`
      UPDATE task SET status = 'running', attempt_token = ${token}::uuid, lease_until = now() + ${LEASE}, progress = 0
      WHERE key = ${key} AND status = 'queued' AND EXISTS (
        SELECT FROM study_task JOIN study ON id = study_id WHERE task_key = ${key} AND active_until > now())
      RETURNING kind::text, spec, dataset_hash AS "datasetHash", input_key AS "inputKey",
        (SELECT coalesce(jsonb_object_agg(role, hash), '{}') FROM task_artifact WHERE task_key = input_key) AS inputs`;
    if (!task) {
      await tx.task.updateMany({ where: { key, status: 'queued' }, data: { status: 'ready' } });
      return undefined;
    }
    await tx.attempt.createMany({ data: { token, taskKey: key, ...worker } });
    return { ...task, key, token };
  });
}

/** False when the task has been taken away from this attempt. */
export async function renewLease(db: Database, { key, token }: Claim, progress: number): Promise<boolean> {
  const renewed = await db.prisma.$executeRaw`
    UPDATE task SET lease_until = now() + ${LEASE}, progress = ${progress}
    WHERE key = ${key} AND status = 'running' AND attempt_token = ${token}::uuid`;
  return renewed === 1;
}

async function endAttempt(
  tx: Transaction,
  { key, token }: Claim,
  task: Prisma.TaskUpdateManyMutationInput,
  attempt: { outcome: AttemptOutcome; reason?: string; hardware?: object; computeSeconds?: number },
): Promise<boolean> {
  const { count } = await tx.task.updateMany({
    where: { key, status: 'running', attemptToken: token },
    data: { ...task, leaseUntil: null, progress: 0 },
  });
  if (count === 0) return false;
  await tx.attempt.updateMany({ where: { token }, data: { ...attempt, finishedAt: new Date() } });
  await settleWaitingTasks(tx, key);
  return true;
}

/** Stores the task's one result. False, with nothing stored, when the task has been taken away from this attempt. */
export async function commitResult(db: Database, claim: Claim, result: TaskResult): Promise<boolean> {
  const { status, reason, warnings, confusion, hardware, computeSeconds, metrics = {}, epochs = [] } = result;
  const taskKey = claim.key;
  const artifacts: Prisma.TaskArtifactCreateManyInput[] = [];
  for (const [role, bytes] of Object.entries(result.artifacts)) {
    artifacts.push({ taskKey, role, hash: await storeArtifact(db, bytes) });
  }
  return db.prisma.$transaction(async (tx) => {
    const task = { status, reason, warnings, confusion };
    if (!(await endAttempt(tx, claim, task, { outcome: status, reason, hardware, computeSeconds }))) return false;
    await tx.taskArtifact.createMany({ data: artifacts });
    await tx.metric.createMany({
      data: Object.entries(metrics).map(([name, metric]) => ({ taskKey, name, ...metric })),
    });
    await tx.epoch.createMany({ data: epochs.map((epoch) => ({ taskKey, ...epoch })) });
    return true;
  });
}

/** For an error that another try would only repeat. */
export async function failTask(db: Database, claim: Claim, reason: string): Promise<void> {
  await db.prisma.$transaction((tx) =>
    endAttempt(tx, claim, { status: 'failed', reason }, { outcome: 'failed', reason }),
  );
}

export async function handBackTask(db: Database, claim: Claim): Promise<void> {
  await db.prisma.$transaction((tx) => endAttempt(tx, claim, { status: 'ready' }, { outcome: 'interrupted' }));
}

/** The task is tried again, unless it has now crashed too often. */
export async function recordCrash(db: Database, claim: Claim, reason: string): Promise<void> {
  await db.prisma.$transaction(async (tx) => {
    const before = await tx.task.findUnique({ where: { key: claim.key }, select: { crashes: true } });
    const crashes = (before?.crashes ?? 0) + 1;
    const task = crashes < MAX_CRASHES ? ({ status: 'ready' } as const) : ({ status: 'failed', reason } as const);
    await endAttempt(tx, claim, { ...task, crashes }, { outcome: 'crashed', reason });
  });
}

/** Takes back the tasks of silent workers, and settles tasks that were submitted just as their input finished. */
export async function rescueTasks(db: Database): Promise<void> {
  const abandoned = await db.prisma.$queryRaw<Claim[]>`
    SELECT key, attempt_token::text AS token FROM task WHERE status = 'running' AND lease_until < now()`;
  for (const claim of abandoned) await recordCrash(db, claim, 'Its worker stopped answering.');
  await settleWaitingTasks(db.prisma);
}
