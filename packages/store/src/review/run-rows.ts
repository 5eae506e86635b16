import type { Database } from '../database.js';
import { DATASET_HASH } from './imported.js';
import { RUN_ID } from '../runs.js';
import { unpackMetrics } from './metric-sets.js';
import { batchesOf, streamSnapshot } from './snapshot.js';

export interface CellRow {
  axisValues: Record<string, unknown>;
  settings: Record<string, unknown>;
}

export interface RunRow {
  studyId: number;
  cellPosition: number;
  repeat: number;
  id: string;
  status: string;
  reason: string | null;
  datasetHash: string;
  authorized: string[];
  unknown: string[];
  added: string[];
  revoked: string[];
  /** Comes with a cell's first run only. */
  cell: CellRow | null;
  metrics: [name: string, value: number | null][];
}

/** All as of one moment. Read one to its end before the next. */
export interface RunSource {
  metricNames: string[];
  cells(): AsyncIterable<CellRow[]>;
  /** By study, cell and repeat. */
  runs(): AsyncIterable<RunRow[]>;
}

const CELL = `json_build_object('axisValues', axis_values, 'settings', settings)`;

/** Streams what `read` makes of the runs of these studies. */
export function streamRuns<Item>(
  db: Database,
  studyIds: number[],
  read: (source: RunSource) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  return streamSnapshot(db, async function* (client) {
    const sets = await client.query<{ names: string }>(
      'SELECT DISTINCT names FROM run JOIN metric_set USING (task_key) WHERE study_id = ANY($1)',
      [studyIds],
    );
    yield* read({
      metricNames: [...new Set(sets.rows.flatMap(({ names }) => names.split(',')))],
      cells: () =>
        batchesOf(client, 'SELECT axis_values AS "axisValues", settings FROM cell WHERE study_id = ANY($1)', [
          studyIds,
        ]),
      async *runs() {
        const batches = batchesOf<RunRow & { names: string | null; packed: Buffer }>(
          client,
          `SELECT study_id AS "studyId", cell_position AS "cellPosition", repeat, ${RUN_ID} AS id, status, reason,
             ${DATASET_HASH} AS "datasetHash", to_json(authorized) AS authorized, to_json(unknown) AS unknown,
             to_json(added) AS added, to_json(revoked) AS revoked, names, packed,
             CASE WHEN repeat = 0 THEN (
               SELECT ${CELL} FROM cell WHERE cell.study_id = run.study_id AND position = cell_position) END AS cell
           FROM run JOIN task ON task.key = task_key JOIN split ON split.key = split_key LEFT JOIN metric_set USING (task_key)
           WHERE study_id = ANY($1) ORDER BY study_id, cell_position, repeat`,
          [studyIds],
        );
        for await (const rows of batches) {
          for (const row of rows) row.metrics = unpackMetrics(row.names, row.packed);
          yield rows;
        }
      },
    });
  });
}
