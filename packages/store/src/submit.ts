import type pg from 'pg';
import { absentFrom, copyRows, sortedBy, withoutKeyChecks } from './bulk.js';
import { lockCatalogue, type Database } from './database.js';
import type { Split, Study, TaskKind } from './generated/client.js';
import { insertRecipes, withoutRecipe, type Spec } from './recipes.js';
import { openStudy, type Schedule } from './schedule.js';
import { statementsOn } from './sql.js';
import { inTransaction } from './transaction.js';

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
  splits: (Omit<Split, 'added' | 'revoked'> & Partial<Split>)[];
  /** In the order in which they should run, each after its input. */
  tasks: SubmittedTask[];
  runs: { cellPosition: number; repeat: number; taskKey: string; splitKey: string }[];
}

/** Does the work of the foreign keys, for all rows at once. */
async function checkReferences(client: pg.ClientBase, { cells, splits, tasks, runs }: Submission): Promise<void> {
  const [taskKeys, splitKeys] = [tasks, splits].map((rows) => new Set(rows.map((row) => row.key)));
  if (
    tasks.some(({ inputKey }) => inputKey !== undefined && !taskKeys.has(inputKey)) ||
    runs.some((run) => !cells[run.cellPosition] || !taskKeys.has(run.taskKey) || !splitKeys.has(run.splitKey))
  ) {
    throw new Error('The submission refers to a cell, split or task that it does not hold.');
  }
  // The lock keeps the datasets, as the catalogue's keeps the tasks and splits that other studies have stored.
  const hashes = [...new Set(tasks.map((task) => task.datasetHash))];
  const { rowCount } = await client.query('SELECT FROM artifact WHERE hash = ANY($1) FOR KEY SHARE', [hashes]);
  if (rowCount !== hashes.length) throw new Error('A dataset of the study is not in the database. Submit it again.');
}

export const insertCells = (
  client: pg.ClientBase,
  studyId: number,
  cells: (Submission['cells'][number] & { position?: number })[],
) =>
  copyRows(client, 'cell', cells, {
    study_id: () => studyId,
    position: (cell, index) => cell.position ?? index,
    axis_values: (cell) => JSON.stringify(cell.axisValues),
    settings: (cell) => JSON.stringify(cell.settings),
  });

export const insertSplits = (client: pg.ClientBase, splits: Submission['splits']) =>
  copyRows(client, 'split', splits, {
    key: (split) => split.key,
    authorized: (split) => split.authorized,
    unknown: (split) => split.unknown,
    known_outliers: (split) => split.knownOutliers,
    validation_unknowns: (split) => split.validationUnknowns,
    added: (split) => split.added ?? [],
    revoked: (split) => split.revoked ?? [],
  });

export const insertRuns = (client: pg.ClientBase, studyId: number, runs: Submission['runs']) =>
  copyRows(client, 'run', runs, {
    study_id: () => studyId,
    cell_position: (run) => run.cellPosition,
    repeat: (run) => run.repeat,
    task_key: (run) => run.taskKey,
    split_key: (run) => run.splitKey,
  });

async function insertContents(client: pg.ClientBase, studyId: number, { cells, splits, tasks, runs }: Submission) {
  await insertCells(client, studyId, cells);
  const sortedSplits = sortedBy(splits, (split) => split.key);
  await insertSplits(client, await absentFrom(client, 'split', sortedSplits));
  const listed = sortedBy(
    tasks.map((task, position) => ({ key: task.key, task, position })),
    ({ key }) => key,
  );
  const newTasks = await absentFrom(client, 'task', listed);
  const recipeIds = await insertRecipes(
    client,
    newTasks.map(({ task }) => task.spec),
  );
  await copyRows(client, 'task', newTasks, {
    key: ({ key }) => key,
    kind: ({ task }) => task.kind,
    status: ({ task }) => (task.inputKey ? 'waiting' : 'ready'),
    queue: ({ task }) => task.queue,
    spec: ({ task }) => withoutRecipe(task.spec),
    recipe_id: ({ task }) => recipeIds.get((task.spec as Spec).recipe),
    dataset_hash: ({ task }) => task.datasetHash,
    input_key: ({ task }) => task.inputKey,
    estimated_seconds: ({ task }) => task.estimatedSeconds,
    exclusive: ({ task }) => task.exclusive ?? false,
    warnings: () => [],
  });
  await copyRows(client, 'study_task', listed, {
    study_id: () => studyId,
    position: ({ position }) => position,
    task_key: ({ key }) => key,
    queue: ({ task }) => task.queue,
  });
  await insertRuns(client, studyId, runs);
}

async function createRevision(client: pg.ClientBase, submission: Submission): Promise<number> {
  const { name, fingerprint, definition, axes, repeats, simulated } = submission;
  const { rows } = await client.query<{ id: number }>(
    `INSERT INTO study (name, revision, fingerprint, definition, axes, repeats, simulated)
     VALUES ($1, (SELECT coalesce(max(revision), 0) + 1 FROM study WHERE name = $1), $2, $3, $4, $5, $6) RETURNING id`,
    [name, fingerprint, JSON.stringify(definition), axes, repeats, simulated],
  );
  await checkReferences(client, submission);
  await withoutKeyChecks(client, () => insertContents(client, rows[0].id, submission));
  // Without fresh statistics the planner takes these tables for empty, and joins them row by row. A small sample will do.
  await client.query('SET LOCAL default_statistics_target = 10; ANALYZE (SKIP_LOCKED) task, study_task, run');
  return rows[0].id;
}

/**
 * Stores a study, whose datasets must be stored already. The same grid under the same name is the same study, and its
 * failed tasks get another chance. `superseded` is the revision that the bare name meant until now, if another.
 */
export async function submitStudy(
  db: Database,
  submission: Submission,
  schedule: Schedule = {},
): Promise<{ study: Study; superseded?: Study }> {
  const [id, currentId] = await inTransaction(db.pool, async (client) => {
    await lockCatalogue(statementsOn(client));
    const { rows: revisions } = await client.query<{ id: number; fingerprint: string }>(
      'SELECT id, fingerprint FROM study WHERE name = $1 ORDER BY submitted_at DESC, id DESC',
      [submission.name],
    );
    const id =
      revisions.find(({ fingerprint }) => fingerprint === submission.fingerprint)?.id ??
      (await createRevision(client, submission));
    await client.query('UPDATE study SET submitted_at = clock_timestamp() WHERE id = $1', [id]);
    await openStudy(statementsOn(client), id, schedule);
    return [id, revisions.at(0)?.id ?? id];
  });
  const study = await db.prisma.study.findUniqueOrThrow({ where: { id } });
  const superseded = currentId === id ? null : await db.prisma.study.findUnique({ where: { id: currentId } });
  return { study, superseded: superseded ?? undefined };
}
