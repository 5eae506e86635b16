import type pg from 'pg';
import type { Database } from '../database.js';
import { RUN_ID } from '../runs.js';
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
  /** The defined values of each metric, in the order of their repeats. */
  values: Map<string, number[]>;
  /** For a cell that lacks a metric: its first run that succeeded, or else its first. */
  example?: { status: string; reason: string | null; undefinedMetrics: Record<string, string> };
}

export interface StudyCells {
  /** Every metric that a run has. */
  measured: string[];
  cells: CellResults[];
  warned?: { runs: number; id: string; warning: string };
}

/** A repeat as int32, and a value as float64. */
const ENTRY_BYTES = 12;

function inRepeatOrder(entries: Buffer): number[] {
  const byRepeat: number[] = [];
  for (let at = 0; at < entries.length; at += ENTRY_BYTES) {
    byRepeat[entries.readInt32BE(at)] = entries.readDoubleBE(at + 4);
  }
  return byRepeat.filter(() => true);
}

type CountedCell = Omit<CellResults, 'values'> & { telling: number; warned: number; firstWarned: number };

async function countRuns(client: pg.ClientBase, studyId: number): Promise<CountedCell[]> {
  const { rows } = await client.query<CountedCell>(
    `SELECT position, axis_values AS "axisValues", counted.* FROM cell JOIN (
       SELECT cell_position, count(*)::int AS planned, min(left(split_key, 64)) FILTER (WHERE repeat = 0) AS split,
         count(*) FILTER (WHERE status = 'succeeded')::int AS succeeded,
         count(*) FILTER (WHERE status = 'diverged')::int AS diverged,
         count(*) FILTER (WHERE status = 'failed')::int AS failed,
         coalesce(min(repeat) FILTER (WHERE status = 'succeeded'), 0) AS telling,
         count(*) FILTER (WHERE warnings <> '{}')::int AS warned,
         min(repeat) FILTER (WHERE warnings <> '{}') AS "firstWarned"
       FROM run JOIN task ON key = task_key WHERE study_id = $1 GROUP BY cell_position) counted ON cell_position = position
     WHERE study_id = $1 ORDER BY position`,
    [studyId],
  );
  return rows;
}

const TELLING_RUNS = `unnest($2::int[], $3::int[]) telling (cell_position, repeat) JOIN run USING (cell_position, repeat)`;
const tellingRuns = (cells: CountedCell[]) => [cells.map((cell) => cell.position), cells.map((cell) => cell.telling)];

/** What a study's table needs, without a row for each run. `choose` picks the metrics to read from those measured. */
export function readCellResults(
  db: Database,
  studyId: number,
  choose: (measured: string[]) => string[],
): Promise<StudyCells> {
  return inSnapshot(db, async (client) => {
    const counted = await countRuns(client, studyId);
    const names = await client.query<{ name: string }>(
      `SELECT DISTINCT name FROM ${TELLING_RUNS} JOIN metric USING (task_key) WHERE study_id = $1`,
      [studyId, ...tellingRuns(counted)],
    );
    const measured = names.rows.map((row) => row.name);
    const chosen = choose(measured);

    const cells = counted.map((cell): CellResults => ({ ...cell, values: new Map() }));
    const packed = await client.query<{ position: number; name: string; entries: Buffer }>(
      `SELECT cell_position AS position, name, string_agg(int4send(repeat) || float8send(value), '') AS entries
       FROM run JOIN metric USING (task_key) WHERE study_id = $1 AND name = ANY($2) AND value IS NOT NULL GROUP BY 1, 2`,
      [studyId, chosen],
    );
    for (const { position, name, entries } of packed.rows) cells[position].values.set(name, inRepeatOrder(entries));

    const lacking = counted.filter(({ position }) => chosen.some((name) => !cells[position].values.has(name)));
    const examples = await client.query<CellResults['example'] & { position: number }>(
      `SELECT cell_position AS position, status, reason, (
         SELECT coalesce(json_object_agg(name, reason), '{}') FROM metric WHERE task_key = key AND value IS NULL
       ) AS "undefinedMetrics" FROM ${TELLING_RUNS} JOIN task ON key = task_key WHERE study_id = $1`,
      [studyId, ...tellingRuns(lacking)],
    );
    for (const { position, ...example } of examples.rows) cells[position].example = example;

    const first = counted.find((cell) => cell.warned > 0);
    if (!first) return { measured, cells };
    const { rows } = await client.query<{ id: string; warning: string }>(
      `SELECT ${RUN_ID} AS id, warnings[1] AS warning FROM run JOIN task ON key = task_key
       WHERE study_id = $1 AND cell_position = $2 AND repeat = $3`,
      [studyId, first.position, first.firstWarned],
    );
    return { measured, cells, warned: { runs: counted.reduce((runs, cell) => runs + cell.warned, 0), ...rows[0] } };
  });
}
