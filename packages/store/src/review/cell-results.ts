import type pg from 'pg';
import type { Database } from '../database.js';
import { RUN_ID } from '../runs.js';
import { REPEAT_BYTES, UNDEFINED_METRICS, unpackMetrics, VALUE_BYTES } from './metric-sets.js';
import { inSnapshot } from './snapshot.js';

export interface CellResults {
  position: number;
  axisValues: Record<string, unknown>;
  /** Of its first repeat. Cells that share it were trained and tested on the same bursts. */
  split: string;
  planned: number;
  succeeded: number;
  diverged: number;
  failed: number;
  /** The defined values of a metric, in the order of their repeats. */
  values(metric: string): number[];
  /** Its first run with a result, or else its first. Left out if that succeeded and left no metric undefined. */
  example?: { status: string; reason: string | null; undefinedMetrics: Record<string, string> };
}

export interface StudyCells {
  /** Every metric that a run has. */
  measured: string[];
  cells: CellResults[];
  warned?: { runs: number; id: string; warning: string };
}

/** The runs of a cell that have the same metrics. `runs` has for each its repeat as int32, and then its packed values. */
interface PackedRuns {
  position: number;
  names: string;
  runs: Buffer;
  first: number;
  warned: number;
  firstWarned: number;
}

async function readPackedRuns(client: pg.ClientBase, studyId: number): Promise<PackedRuns[]> {
  // Bytes would travel as hexadecimal, which is half as long again.
  const { rows } = await client.query<Omit<PackedRuns, 'runs'> & { runs: string }>(
    `SELECT cell_position AS position, names, encode(string_agg(int4send(repeat) || packed, ''), 'base64') AS runs,
       min(repeat) AS first, count(*) FILTER (WHERE warned)::int AS warned, min(repeat) FILTER (WHERE warned) AS "firstWarned"
     FROM run JOIN metric_set USING (task_key) WHERE study_id = $1 GROUP BY cell_position, names`,
    [studyId],
  );
  const groups = rows.map((row) => ({ ...row, runs: Buffer.from(row.runs, 'base64') }));
  return groups.sort((a, b) => a.position - b.position || a.first - b.first);
}

function valuesOf(groups: PackedRuns[], metric: string): number[] {
  const byRepeat: number[] = [];
  for (const { names, runs } of groups) {
    const listed = names.split(',');
    if (!listed.includes(metric)) continue;
    const view = new DataView(runs.buffer, runs.byteOffset, runs.length);
    const offset = REPEAT_BYTES + listed.indexOf(metric) * VALUE_BYTES;
    for (let at = 0; at < runs.length; at += REPEAT_BYTES + listed.length * VALUE_BYTES) {
      byRepeat[view.getInt32(at)] = view.getFloat64(at + offset);
    }
  }
  return byRepeat.filter((value) => !Number.isNaN(value));
}

/** A metric that no run defines is undefined in any one of them. */
const mayLackMetric = (group?: PackedRuns) =>
  !group || unpackMetrics(group.names, group.runs.subarray(REPEAT_BYTES)).some(([, value]) => value === null);

async function countRuns(client: pg.ClientBase, studyId: number): Promise<Omit<CellResults, 'values'>[]> {
  // Naming the other states lets the index pass over the tasks that succeeded.
  const { rows } = await client.query<Omit<CellResults, 'values'>>(
    `SELECT position, axis_values AS "axisValues", left(split_key, 64) AS split, repeats AS planned,
       repeats - coalesce(others, 0) AS succeeded, coalesce(diverged, 0) AS diverged, coalesce(failed, 0) AS failed
     FROM study JOIN cell ON cell.study_id = id JOIN run ON (run.study_id, cell_position, repeat) = (id, position, 0)
     LEFT JOIN (
       SELECT cell_position, count(*)::int AS others, count(*) FILTER (WHERE status = 'diverged')::int AS diverged,
         count(*) FILTER (WHERE status = 'failed')::int AS failed
       FROM run JOIN task ON key = task_key
       WHERE study_id = $1 AND status IN ('waiting', 'ready', 'queued', 'running', 'diverged', 'failed') GROUP BY 1
     ) counted USING (cell_position)
     WHERE id = $1 ORDER BY position`,
    [studyId],
  );
  return rows;
}

async function readWarned(client: pg.ClientBase, studyId: number, groups: PackedRuns[]): Promise<StudyCells['warned']> {
  const first = groups.find((group) => group.warned > 0);
  if (!first) return undefined;
  const { rows } = await client.query<{ id: string; warning: string }>(
    `SELECT ${RUN_ID} AS id, warnings[1] AS warning FROM run JOIN task ON key = task_key
     WHERE study_id = $1 AND cell_position = $2 AND repeat = $3`,
    [studyId, first.position, first.firstWarned],
  );
  return { runs: groups.reduce((runs, group) => runs + group.warned, 0), ...rows[0] };
}

/** What a study's table needs, without a row for each run. */
export function readCellResults(db: Database, studyId: number): Promise<StudyCells> {
  return inSnapshot(db, async (client) => {
    const groups = await readPackedRuns(client, studyId);
    const measured = [
      ...new Set([...new Set(groups.map((group) => group.names))].flatMap((names) => names.split(','))),
    ];
    const groupsOf = Map.groupBy(groups, (group) => group.position);
    const cells = (await countRuns(client, studyId)).map((cell): CellResults => ({
      ...cell,
      values: (metric) => valuesOf(groupsOf.get(cell.position) ?? [], metric),
    }));

    const lacking = cells.map((cell) => cell.position).filter((position) => mayLackMetric(groupsOf.get(position)?.[0]));
    const examples = await client.query<CellResults['example'] & { position: number }>(
      `SELECT cell_position AS position, status, reason, ${UNDEFINED_METRICS} AS "undefinedMetrics"
       FROM unnest($2::int[], $3::int[]) example (cell_position, repeat) JOIN run USING (cell_position, repeat)
       JOIN task ON key = task_key WHERE study_id = $1`,
      [studyId, lacking, lacking.map((position) => groupsOf.get(position)?.[0].first ?? 0)],
    );
    for (const { position, ...example } of examples.rows) cells[position].example = example;
    return { measured, cells, warned: await readWarned(client, studyId, groups) };
  });
}
