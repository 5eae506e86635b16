// A study as a series of plain records, each after those that it refers to.
import type pg from 'pg';
import type { Database } from '../database.js';
import type { Split, Study, TaskKind, TaskStatus } from '../generated/client.js';
import { WHOLE_SPEC } from '../recipes.js';
import { DATASET_HASH } from './imported.js';
import { batchesOf, streamSnapshot } from './snapshot.js';

type Tree = Record<string, unknown>;
/** JSON has no NaN or infinity, so those are text. */
type Real = number | 'NaN' | 'Infinity' | '-Infinity';

export interface TaskRecord {
  type: 'task';
  key: string;
  kind: TaskKind;
  status: TaskStatus;
  spec: Tree;
  datasetHash: string;
  inputKey: string | null;
  reason: string | null;
  warnings: string[];
  confusion: number[][] | null;
  /** Role to hash. */
  artifacts: Record<string, string>;
  metrics: { name: string; value: Real | null; reason: string | null }[];
  epochs: { epoch: number; loss: Real; accuracy: Real; learningRate: Real }[];
  /** The one that stored the result. */
  attempt: {
    host: string;
    codeVersion: string;
    hardware: Tree | null;
    startedAt: string;
    finishedAt: string;
    computeSeconds: number | null;
    resumed: boolean;
  } | null;
}

export type StudyRecord =
  | ({ type: 'study'; definition: Tree } & Pick<Study, 'name' | 'revision' | 'axes' | 'repeats' | 'simulated'>)
  | { type: 'cell'; position: number; axisValues: Tree; settings: Tree }
  | ({ type: 'split' } & Split)
  /** Its bytes follow as chunks, in base64. */
  | { type: 'artifact' | 'dataset'; hash: string; bytes: number }
  | { type: 'chunk'; data: string }
  | TaskRecord
  | { type: 'run'; cellPosition: number; repeat: number; taskKey: string; splitKey: string };

const TASKS = `study_task JOIN task ON key = study_task.task_key WHERE study_id = $1`;
const inUtc = (column: string) => `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

const QUERIES = {
  study: `SELECT name, revision, definition, axes, repeats, simulated FROM study WHERE id = $1`,
  cell: `SELECT position, axis_values AS "axisValues", settings FROM cell WHERE study_id = $1 ORDER BY position`,
  split: `
    SELECT key, authorized, unknown, known_outliers AS "knownOutliers", validation_unknowns AS "validationUnknowns", added, revoked
    FROM split WHERE key IN (SELECT split_key FROM run WHERE study_id = $1) ORDER BY key`,
  artifact: `
    SELECT hash, bytes::float8 FROM artifact WHERE hash IN (
      SELECT hash FROM study_task JOIN task_artifact USING (task_key) WHERE study_id = $1 AND role <> 'checkpoint')
    ORDER BY hash`,
  dataset: `SELECT hash, bytes::float8 FROM artifact WHERE hash IN (SELECT ${DATASET_HASH} FROM ${TASKS}) ORDER BY hash`,
  task: `
    SELECT key, kind, status, (${WHOLE_SPEC.text}) - 'datasetHash' AS spec, ${DATASET_HASH} AS "datasetHash",
      input_key AS "inputKey", reason, warnings, confusion,
      (SELECT coalesce(jsonb_object_agg(role, hash), '{}') FROM task_artifact
       WHERE task_key = key AND role <> 'checkpoint') AS artifacts,
      (SELECT coalesce(json_agg(one ORDER BY name), '[]') FROM (
         SELECT name, value, reason FROM metric WHERE task_key = key) one) AS metrics,
      (SELECT coalesce(json_agg(one ORDER BY epoch), '[]') FROM (
         SELECT epoch, loss, accuracy, learning_rate AS "learningRate" FROM epoch WHERE task_key = key) one) AS epochs,
      (SELECT to_json(one) FROM (
         SELECT host, code_version AS "codeVersion", hardware, ${inUtc('started_at')} AS "startedAt",
           ${inUtc('finished_at')} AS "finishedAt", compute_seconds AS "computeSeconds", resumed
         FROM attempt WHERE token = attempt_token AND outcome IN ('succeeded', 'diverged')) one) AS attempt
    FROM ${TASKS} ORDER BY position`,
  run: `
    SELECT cell_position AS "cellPosition", repeat, task_key AS "taskKey", split_key AS "splitKey"
    FROM run WHERE study_id = $1 ORDER BY cell_position, repeat`,
};

async function* rowsOf(client: pg.ClientBase, type: keyof typeof QUERIES, studyId: number) {
  for await (const rows of batchesOf<object>(client, QUERIES[type], [studyId])) {
    for (const row of rows) yield { type, ...row } as StudyRecord;
  }
}

async function* withChunks(client: pg.ClientBase, type: 'artifact' | 'dataset', studyId: number) {
  for (const { hash, bytes } of (await client.query<{ hash: string; bytes: number }>(QUERIES[type], [studyId])).rows) {
    yield { type, hash, bytes };
    for (let position = 0, left = bytes; left > 0; position++) {
      const chunk = 'SELECT data FROM artifact_chunk WHERE hash = $1 AND position = $2';
      const [found] = (await client.query<{ data: Buffer }>(chunk, [hash, position])).rows;
      if (!found) throw new Error(`Artifact ${hash} is damaged.`);
      left -= found.data.length;
      yield { type: 'chunk' as const, data: found.data.toString('base64') };
    }
  }
}

/** The study as it was at one moment. */
export function readStudyRecords(
  db: Database,
  studyId: number,
  { datasets = false } = {},
): AsyncGenerator<StudyRecord> {
  return streamSnapshot(db, async function* (client): AsyncIterable<StudyRecord> {
    for (const type of ['study', 'cell', 'split'] as const) yield* rowsOf(client, type, studyId);
    if (datasets) yield* withChunks(client, 'dataset', studyId);
    yield* withChunks(client, 'artifact', studyId);
    for (const type of ['task', 'run'] as const) yield* rowsOf(client, type, studyId);
  });
}
