import { randomUUID } from 'node:crypto';
import { deleteUnusedArtifacts, storeArtifact } from './artifacts.js';
import type { Database } from './database.js';
import type { AttemptOutcome, Task } from './generated/client.js';
import { WHOLE_SPEC } from './recipes.js';
import type { Delivery } from './reconcile.js';
import { STUDIES_WANTING_TASK } from './schedule.js';
import { FINISHED, FOLLOW_INPUT } from './settle.js';
import { query, secondsFromNow, sql, storable, UNFLUSHED, type Sql } from './sql.js';

// A task may be tried many times, but only the attempt whose token it holds can change it.

/** The wait after each crash. One more crash fails the task. */
const BACKOFF_SECONDS = [1, 4, 16];
/** Machines die for reasons of their own, so it takes many to suggest that the task is what kills them. */
const MAX_LOSSES = 10;

export interface Claim {
  key: string;
  token: string;
}

export interface ClaimedTask extends Claim, Pick<Task, 'kind' | 'spec' | 'datasetHash'> {
  /** The input task's artifacts, as role to hash. */
  inputs: Record<string, string>;
  /** The artifact from which an earlier attempt's training goes on. */
  checkpoint: string | null;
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
  resumed?: boolean;
}

export const isHeldBy = ({ key, token }: Claim) =>
  sql`key = ${key} AND status = 'running' AND attempt_token = ${token}::uuid`;

/**
 * Returns nothing when the delivery is out of date, or when no active study wants the task. If a crash of Postgres undoes
 * the claim, its token is unknown, and so the attempt is lost like any other.
 */
export async function claimTask(
  db: Database,
  { key, deliveries }: Pick<Delivery, 'key' | 'deliveries'>,
  { host, pid, codeVersion, leaseSeconds }: { host: string; pid: number; codeVersion: string; leaseSeconds: number },
): Promise<ClaimedTask | undefined> {
  const isDelivered = sql`key = ${key} AND status = 'queued' AND deliveries = ${deliveries}`;
  const [task] = await query<ClaimedTask>(
    db,
    sql`
    WITH claimed AS (
      UPDATE task SET status = 'running', attempt_token = ${randomUUID()}::uuid, lease_until = ${secondsFromNow(leaseSeconds)}
      WHERE ${isDelivered} AND EXISTS (${STUDIES_WANTING_TASK}) RETURNING task.*
    ), unwanted AS (
      UPDATE task SET status = 'ready' WHERE ${isDelivered} AND NOT EXISTS (${STUDIES_WANTING_TASK})
    ), begun AS (
      INSERT INTO attempt (token, task_key, host, pid, code_version)
      SELECT attempt_token, key, ${host}, ${pid}, ${codeVersion} FROM claimed
    )
    SELECT key, attempt_token AS token, kind, ${WHOLE_SPEC} AS spec, dataset_hash AS "datasetHash",
      (SELECT coalesce(jsonb_object_agg(role, hash), '{}') FROM task_artifact WHERE task_key = input_key) AS inputs,
      (SELECT hash FROM task_artifact WHERE task_key = key AND role = 'checkpoint') AS checkpoint
    FROM claimed WHERE ${UNFLUSHED}`,
  );
  return task;
}

/** Returns the attempts that still hold their task, and whether an active study still wants it. */
export function renewLeases(
  db: Database,
  attempts: (Claim & { progress: number })[],
  leaseSeconds: number,
): Promise<{ token: string; wanted: boolean }[]> {
  const keys = attempts.map(({ key }) => key);
  const tokens = attempts.map(({ token }) => token);
  const isHeld = sql`key = ANY(${keys}) AND status = 'running' AND attempt_token = ANY(${tokens}::uuid[])`;
  // A task that is locked is being ended. Waiting for it could deadlock, and would hold up the other leases.
  return query(
    db,
    sql`
    WITH renewed AS (
      UPDATE task SET lease_until = ${secondsFromNow(leaseSeconds)},
        progress = (${attempts.map(({ progress }) => progress)}::float8[])[array_position(${tokens}::uuid[], attempt_token)]
      WHERE key = ANY(ARRAY(SELECT key FROM task WHERE ${isHeld} FOR NO KEY UPDATE SKIP LOCKED)))
    SELECT attempt_token AS token, EXISTS (${STUDIES_WANTING_TASK}) AS wanted FROM task WHERE ${isHeld}`,
  );
}

interface Ending extends Partial<Pick<TaskResult, 'reason' | 'hardware' | 'computeSeconds' | 'resumed'>> {
  outcome: AttemptOutcome;
  /** Assignments to the task's columns. */
  changes: Sql;
  /** A further condition on the task. */
  provided?: Sql;
  /** Further steps of the statement, in which `input` has a row only if the attempt still held the task. */
  steps?: Sql;
}

/** False, with nothing changed, when the task has been taken away from this attempt. */
async function endAttempt(db: Database, claim: Claim, ending: Ending): Promise<boolean> {
  const { outcome, reason, hardware, computeSeconds, resumed = false, changes } = ending;
  const { provided = sql`true`, steps = sql`` } = ending;
  const [ended] = await query<{ checkpoints: string[] }>(
    db,
    sql`
    WITH input AS (
      UPDATE task SET ${changes}, lease_until = NULL, progress = 0 WHERE ${isHeldBy(claim)} AND ${provided}
      RETURNING key, status, reason
    ), recorded AS (
      UPDATE attempt SET finished_at = now(), outcome = ${outcome}, reason = ${storable(reason)}, hardware = ${hardware},
        compute_seconds = ${computeSeconds}, resumed = ${resumed}
      WHERE token = ${claim.token}::uuid AND EXISTS (SELECT FROM input)
    ), dependents AS (
      UPDATE task SET ${FOLLOW_INPUT} FROM input
      WHERE task.input_key = ${claim.key} AND task.status = 'waiting' AND input.status IN ${FINISHED}
      RETURNING task.key, task.status, task.reason
    ), struck_off AS (
      UPDATE study_task SET queue = NULL WHERE task_key = ANY(ARRAY(
        SELECT key FROM (TABLE input UNION ALL TABLE dependents) changed WHERE status IN ${FINISHED}))
    ), spent AS (
      DELETE FROM task_artifact WHERE task_key = ${claim.key} AND role = 'checkpoint'
        AND EXISTS (SELECT FROM input WHERE status IN ('succeeded', 'diverged'))
      RETURNING hash
    ) ${steps}
    SELECT ARRAY(TABLE spent) AS checkpoints FROM input`,
  );
  if (ended?.checkpoints.length) await deleteUnusedArtifacts(db.prisma, ended.checkpoints);
  return ended !== undefined;
}

/** Stores the task's one result. False, with nothing stored, when the task has been taken away from this attempt. */
export async function commitResult(db: Database, claim: Claim, result: TaskResult): Promise<boolean> {
  const { status, reason, warnings = [], confusion, artifacts, metrics = {}, epochs = [] } = result;
  const hashes = await Promise.all(Object.values(artifacts).map((bytes) => storeArtifact(db, bytes)));
  // Numbers travel as arrays, because JSON has no NaN.
  const ofMetrics = (field: 'value' | 'reason') => Object.values(metrics).map((metric) => metric[field]);
  const ofEpochs = (field: keyof (typeof epochs)[number]) => sql`${epochs.map((epoch) => epoch[field])}::float8[]`;
  return endAttempt(db, claim, {
    ...result,
    outcome: status,
    changes: sql`status = ${status}, reason = ${reason}, warnings = ${warnings}, confusion = ${JSON.stringify(confusion)}`,
    steps: sql`,
      artifacts AS (
        INSERT INTO task_artifact (task_key, role, hash)
        SELECT key, given.* FROM input, unnest(${Object.keys(artifacts)}::text[], ${hashes}::text[]) given
      ), metrics AS (
        INSERT INTO metric (task_key, name, value, reason) SELECT key, given.*
        FROM input, unnest(${Object.keys(metrics)}::text[], ${ofMetrics('value')}::float8[], ${ofMetrics('reason')}::text[]) given
      ), epochs AS (
        INSERT INTO epoch (task_key, epoch, loss, accuracy, learning_rate) SELECT key, given.*
        FROM input, unnest(${ofEpochs('epoch')}, ${ofEpochs('loss')}, ${ofEpochs('accuracy')}, ${ofEpochs('learningRate')}) given
      )`,
  });
}

/** For an error that another try would only repeat. */
export function failTask(db: Database, claim: Claim, reason: string): Promise<boolean> {
  const changes = sql`status = 'failed', reason = ${storable(reason)}`;
  return endAttempt(db, claim, { outcome: 'failed', reason, changes });
}

/** Counts nothing against the task. */
export function handBackTask(db: Database, claim: Claim, reason?: string): Promise<boolean> {
  return endAttempt(db, claim, { outcome: 'interrupted', reason, changes: sql`status = 'ready'` });
}

const readyUnless = (exhausted: Sql, reason: string) => sql`
  status = CASE WHEN ${exhausted} THEN 'failed' ELSE 'ready' END::task_status,
  reason = CASE WHEN ${exhausted} THEN ${storable(reason)} END`;

/** The task is tried again after a wait, unless it has now crashed too often. */
export function recordCrash(db: Database, claim: Claim, reason: string): Promise<boolean> {
  const changes = sql`${readyUnless(sql`crashes >= ${BACKOFF_SECONDS.length}`, reason)}, crashes = crashes + 1,
    retry_at = ${secondsFromNow(sql`(${BACKOFF_SECONDS}::int[])[crashes + 1]`)}`;
  return endAttempt(db, claim, { outcome: 'crashed', reason, changes });
}

/** Takes back the tasks of silent workers, and returns their keys. */
export async function rescueTasks(db: Database): Promise<string[]> {
  const provided = sql`lease_until < now()`;
  const reason = 'Its worker stopped answering.';
  const changes = sql`${readyUnless(sql`losses + 1 >= ${MAX_LOSSES}`, reason)}, losses = losses + 1`;
  const abandoned = sql`SELECT key, attempt_token AS token FROM task WHERE status = 'running' AND ${provided}`;
  const rescued = [];
  for (const claim of await query<Claim>(db, abandoned)) {
    if (await endAttempt(db, claim, { outcome: 'lost', reason, changes, provided })) rescued.push(claim.key);
  }
  return rescued;
}
