import { InputError } from '@radioprint/core';
import type { Database } from './database.js';
import { WHOLE_SPEC } from './recipes.js';
import type { Cell, Split, TaskStatus } from './generated/client.js';
import { IMPORTED } from './review/imported.js';

export const RUN_ID_LENGTH = 12;
const LONG_ID_LENGTH = 20;

/** Of the enclosing query's `task`. An imported run keeps its id, and adds to it if another run here has that too. */
export const RUN_ID = `left(task.key, CASE WHEN task.queue = '${IMPORTED}' AND EXISTS (
  SELECT FROM task twin WHERE twin.key <> task.key
    AND twin.key BETWEEN left(task.key, ${RUN_ID_LENGTH}) AND rpad(left(task.key, ${RUN_ID_LENGTH}), 64, 'f')
) THEN ${LONG_ID_LENGTH} ELSE ${RUN_ID_LENGTH} END)`;

export interface RunResult {
  /** The start of its evaluate task's key. */
  id: string;
  cellPosition: number;
  repeat: number;
  splitKey: string;
  status: TaskStatus;
  reason: string | null;
  warnings: string[];
  metrics: Record<string, number | null>;
  /** Why a metric is null. */
  undefinedMetrics: Record<string, string>;
}

export interface StudyResults {
  cells: Cell[];
  splits: Split[];
  /** By cell, then by repeat. */
  runs: RunResult[];
}

export async function readResults(db: Database, studyId: number): Promise<StudyResults> {
  const [cells, splits, runs] = await Promise.all([
    db.prisma.cell.findMany({ where: { studyId }, orderBy: { position: 'asc' } }),
    db.prisma.split.findMany({ where: { runs: { some: { studyId } } } }),
    db.pool.query<RunResult>(
      `SELECT ${RUN_ID} AS id, cell_position AS "cellPosition", repeat, split_key AS "splitKey", status, task.reason,
         warnings, coalesce(found.metrics, '{}') AS metrics, coalesce(found.reasons, '{}') AS "undefinedMetrics"
       FROM run JOIN task ON key = task_key CROSS JOIN LATERAL (
         SELECT json_object_agg(name, value) AS metrics, json_object_agg(name, reason) FILTER (WHERE value IS NULL) AS reasons
         FROM metric WHERE task_key = key) found
       WHERE study_id = $1 ORDER BY cell_position, repeat`,
      [studyId],
    ),
  ]);
  return { cells, splits, runs: runs.rows };
}

/** Everything stored about the run whose id starts with `id`. */
export async function findRun(db: Database, id: string) {
  const records = { attempts: { orderBy: { startedAt: 'asc' } }, artifacts: true } as const;
  const prefix = id.toLowerCase();
  const found = !/^[0-9a-f]{6,64}$/.test(prefix)
    ? []
    : await db.prisma.task.findMany({
        where: { kind: 'evaluate', key: { gte: prefix, lte: prefix.padEnd(64, 'f') } },
        take: 2,
        include: {
          ...records,
          metrics: true,
          runs: { include: { split: true, cell: { include: { study: true } } }, orderBy: { studyId: 'desc' } },
          input: { include: { ...records, epochs: { orderBy: { epoch: 'asc' } } } },
        },
      });
  if (found.length === 0)
    throw new InputError(`There is no run "${id}". \`radioprint report NAME --runs\` lists the ids.`);
  if (found.length > 1) throw new InputError(`More than one run's id starts with "${id}". Give more of it.`);
  const { input, ...evaluation } = found[0];
  const [{ spec }] = await db.prisma.$queryRaw<Pick<typeof evaluation, 'spec'>[]>`
    SELECT ${WHOLE_SPEC} AS spec FROM task WHERE key = ${evaluation.key}`;
  return { id: evaluation.key.slice(0, RUN_ID_LENGTH), evaluation: { ...evaluation, spec }, training: input! };
}

export type StoredRun = Awaited<ReturnType<typeof findRun>>;

/** The artifacts of a task, as role to hash. */
export async function artifactsOf(db: Database, taskKey: string): Promise<Record<string, string>> {
  const artifacts = await db.prisma.taskArtifact.findMany({ where: { taskKey } });
  return Object.fromEntries(artifacts.map(({ role, hash }) => [role, hash]));
}
