import type { Database } from '../database.js';
import type { TaskStatus } from '../generated/client.js';
import { RUN_ID, type RunResult } from '../runs.js';

type AxisValues = Record<string, unknown>;

/** Each axis's distinct values, in the order of the cells. */
export function listAxisValues(db: Database, studyId: number): Promise<{ axis: string; value: unknown }[]> {
  return db.prisma.$queryRaw`
    SELECT key AS axis, value FROM cell, jsonb_each(axis_values) WHERE study_id = ${studyId}
    GROUP BY key, value ORDER BY min(position)`;
}

/** By position. */
export async function listCellValues(db: Database, studyId: number): Promise<AxisValues[]> {
  const { rows } = await db.pool.query<{ values: AxisValues }>(
    'SELECT axis_values AS values FROM cell WHERE study_id = $1 ORDER BY position',
    [studyId],
  );
  return rows.map((row) => row.values);
}

/** Those of each cell's first run that has any. The runs of a cell all have the same. */
export async function listMeasuredMetrics(db: Database, studyId: number): Promise<string[]> {
  const rows = await db.prisma.$queryRaw<{ names: string }[]>`
    SELECT DISTINCT names FROM cell CROSS JOIN LATERAL (
      SELECT names FROM run JOIN metric_set USING (task_key)
      WHERE study_id = cell.study_id AND cell_position = position ORDER BY repeat LIMIT 1) first
    WHERE study_id = ${studyId}`;
  return rows.flatMap((row) => row.names.split(','));
}

export interface ListedRun extends Pick<RunResult, 'id' | 'repeat' | 'status' | 'reason' | 'metrics'> {
  cell: number;
  authorized: string[];
}

export interface RunPage {
  /** Positions. By default, all. */
  cells?: number[];
  status?: TaskStatus;
  offset: number;
  limit: number;
}

/** By cell, then by repeat. */
export async function pageOfRuns(db: Database, studyId: number, { cells, status, offset, limit }: RunPage) {
  const chosen = `FROM run WHERE study_id = $1 AND ($2::int[] IS NULL OR cell_position = ANY($2))
    AND ${status ? 'task_key IN (SELECT key FROM task WHERE status = $3)' : '$3::text IS NULL'}`;
  const values = [studyId, cells, status];
  const [count, page] = await Promise.all([
    db.pool.query<{ total: number }>(`SELECT count(*)::int AS total ${chosen}`, values),
    db.pool.query<ListedRun>(
      `SELECT ${RUN_ID} AS id, cell_position AS cell, repeat, status, reason, authorized,
         (SELECT coalesce(json_object_agg(name, value), '{}') FROM metric WHERE task_key = task.key) AS metrics
       FROM (SELECT * ${chosen} ORDER BY cell_position, repeat OFFSET $4 LIMIT $5) page
         JOIN task ON task.key = task_key JOIN split ON split.key = split_key
       ORDER BY cell_position, repeat`,
      [...values, offset, limit],
    ),
  ]);
  return { total: count.rows[0].total, runs: page.rows };
}

/** Of these tasks, in their order. */
export function listArtifacts(
  db: Database,
  taskKeys: string[],
): Promise<{ role: string; hash: string; bytes: number }[]> {
  return db.prisma.$queryRaw`
    SELECT role, hash, bytes::float8 FROM task_artifact JOIN artifact USING (hash)
    WHERE task_key = ANY(${taskKeys}) ORDER BY array_position(${taskKeys}::text[], task_key), role`;
}
