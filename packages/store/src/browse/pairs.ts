import type { Database } from '../database.js';
import { REPEAT_BYTES, VALUE_BYTES } from '../review/metric-sets.js';
import { inSnapshot } from '../review/snapshot.js';

export interface PairableRun {
  /** Equal for runs that can be paired. */
  split: string;
  /** Those that the run has defined. */
  metrics: Record<string, number>;
}

/** Of a split's hash: 64 bits tell any two apart. */
const SPLIT_DIGITS = 16;

/** What a paired test needs of each run, by cell and then by repeat. A row for each run would take several times as long. */
export async function readPairableRuns(db: Database, studyId: number, metrics: string[]): Promise<PairableRun[][]> {
  const [splits, results] = await Promise.all([
    db.pool.query<{ keys: string }>(
      `SELECT string_agg(left(split_key, $2), ',' ORDER BY repeat) AS keys
       FROM run WHERE study_id = $1 GROUP BY cell_position ORDER BY cell_position`,
      [studyId, SPLIT_DIGITS],
    ),
    inSnapshot(db, (client) =>
      client.query<{ cell: number; names: string; runs: string }>(
        `SELECT cell_position AS cell, names, encode(string_agg(int4send(repeat) || packed, ''), 'base64') AS runs
       FROM run JOIN metric_set USING (task_key) WHERE study_id = $1 GROUP BY cell_position, names`,
        [studyId],
      ),
    ),
  ]);
  const cells = splits.rows.map(({ keys }) => keys.split(',').map((split): PairableRun => ({ split, metrics: {} })));
  for (const { cell, ...group } of results.rows) {
    const [names, bytes] = [group.names.split(','), Buffer.from(group.runs, 'base64')];
    names.forEach((name, place) => {
      if (!metrics.includes(name)) return;
      for (let at = 0; at < bytes.length; at += REPEAT_BYTES + names.length * VALUE_BYTES) {
        const value = bytes.readDoubleBE(at + REPEAT_BYTES + place * VALUE_BYTES);
        if (!Number.isNaN(value)) cells[cell][bytes.readInt32BE(at)].metrics[name] = value;
      }
    });
  }
  return cells;
}
