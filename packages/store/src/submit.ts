import { changeCatalogue, type Database, type Transaction } from './database.js';
import type { Split, Study, TaskKind } from './generated/client.js';
import { openStudy, type Schedule } from './schedule.js';

export interface SubmittedTask {
  key: string;
  kind: TaskKind;
  queue: string;
  spec: object;
  datasetHash: string;
  inputKey?: string;
  estimatedSeconds: number;
  /** It measures time, so it gets a worker to itself. */
  exclusive?: boolean;
}

export interface Submission {
  name: string;
  fingerprint: string;
  definition: object;
  axes: string[];
  repeats: number;
  simulated: boolean;
  cells: { axisValues: object; settings: object }[];
  splits: Split[];
  /** In the order in which they should run, each after its input. */
  tasks: SubmittedTask[];
  runs: { cellPosition: number; repeat: number; taskKey: string; splitKey: string }[];
}

const ROWS_PER_STATEMENT = 10_000;

/** Passes rows to `insert` as JSON arrays, which Postgres unpacks many times faster than `createMany` runs. */
async function insertInBulk(rows: object[], insert: (json: string) => Promise<unknown>): Promise<void> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    await insert(JSON.stringify(rows.slice(start, start + ROWS_PER_STATEMENT)));
  }
}

async function insertContents(tx: Transaction, studyId: number, { cells, splits, tasks, runs }: Submission) {
  await insertInBulk(
    cells.map((cell, position) => ({ ...cell, position })),
    (json) => tx.$executeRaw`
      INSERT INTO cell (study_id, position, axis_values, settings)
      SELECT ${studyId}, * FROM json_to_recordset(${json}::json) AS r(position int, "axisValues" jsonb, settings jsonb)`,
  );
  await insertInBulk(
    splits,
    (json) => tx.$executeRaw`
      INSERT INTO split (key, authorized, unknown, known_outliers, validation_unknowns)
      SELECT * FROM json_to_recordset(${json}::json)
        AS r(key text, authorized text[], unknown text[], "knownOutliers" text[], "validationUnknowns" text[])
      ON CONFLICT DO NOTHING`,
  );
  await insertInBulk(
    tasks,
    (json) => tx.$executeRaw`
      INSERT INTO task (key, kind, queue, spec, dataset_hash, input_key, estimated_seconds, exclusive, warnings, status)
      SELECT key, kind, queue, spec, "datasetHash", "inputKey", "estimatedSeconds", exclusive IS TRUE, '{}',
        CASE WHEN "inputKey" IS NULL THEN 'ready' ELSE 'waiting' END::task_status
      FROM json_to_recordset(${json}::json)
        AS r(key text, kind task_kind, queue text, spec jsonb, "datasetHash" text, "inputKey" text, "estimatedSeconds" float8,
          exclusive bool)
      ON CONFLICT DO NOTHING`,
  );
  await insertInBulk(
    tasks.map(({ key, queue }, position) => ({ key, queue, position })),
    (json) => tx.$executeRaw`
      INSERT INTO study_task (study_id, position, task_key, queue)
      SELECT ${studyId}, * FROM json_to_recordset(${json}::json) AS r(position int, key text, queue text)`,
  );
  await insertInBulk(
    runs,
    (json) => tx.$executeRaw`
      INSERT INTO run (study_id, cell_position, repeat, task_key, split_key)
      SELECT ${studyId}, * FROM json_to_recordset(${json}::json)
        AS r("cellPosition" int, repeat int, "taskKey" text, "splitKey" text)`,
  );
  // Without fresh statistics the planner takes these tables for empty, and joins them row by row.
  await tx.$executeRaw`ANALYZE (SKIP_LOCKED) task, study_task, run`;
}

async function createRevision(tx: Transaction, submission: Submission): Promise<Study> {
  const { name, fingerprint, definition, axes, repeats, simulated } = submission;
  const latest = await tx.study.aggregate({ where: { name }, _max: { revision: true } });
  const revision = (latest._max.revision ?? 0) + 1;
  const study = await tx.study.create({ data: { name, revision, fingerprint, definition, axes, repeats, simulated } });
  await insertContents(tx, study.id, submission);
  return study;
}

/**
 * Stores a study, whose datasets must be stored already. The same grid under the same name is the same study, and its
 * failed tasks get another chance. `superseded` is the revision that the bare name meant until now, if another.
 */
export function submitStudy(
  db: Database,
  submission: Submission,
  schedule: Schedule = {},
): Promise<{ study: Study; superseded?: Study }> {
  const { name, fingerprint } = submission;
  return changeCatalogue(db, async (tx) => {
    const current = await tx.study.findFirst({ where: { name }, orderBy: { submittedAt: 'desc' } });
    const study =
      (await tx.study.findUnique({ where: { name_fingerprint: { name, fingerprint } } })) ??
      (await createRevision(tx, submission));
    await tx.$executeRaw`UPDATE study SET submitted_at = clock_timestamp() WHERE id = ${study.id}`;
    await openStudy(tx, study.id, schedule);
    return { study, superseded: current && current.id !== study.id ? current : undefined };
  });
}
