import type { Database } from '../database.js';
import { DATASET_HASH } from '../review/imported.js';
import { GATEWAY_PREFIX } from './open-studies.js';

export interface StoredDataset {
  hash: string;
  bytes: number;
  storedAt: Date;
  /** These two are null unless it was imported. */
  name: string | null;
  summary: object | null;
  /** Otherwise, how a study that uses it asked for it. */
  settings: Record<string, unknown> | null;
}

/** The imported datasets by name, and then the others that studies use, newest first. */
export async function listStoredDatasets(db: Database): Promise<StoredDataset[]> {
  // Steps through the index from one hash to the next, without reading the tasks between.
  const { rows } = await db.pool.query<StoredDataset>(`
    WITH RECURSIVE used (hash) AS (
      SELECT min(dataset_hash) FROM task
      UNION ALL
      SELECT (SELECT min(dataset_hash) FROM task WHERE dataset_hash > hash) FROM used WHERE hash IS NOT NULL)
    SELECT hash, bytes::float8, coalesce(dataset.created_at, artifact.created_at) AS "storedAt", name, summary, settings
    FROM used FULL JOIN dataset USING (hash) JOIN artifact USING (hash) LEFT JOIN LATERAL (
      SELECT settings -> 'dataset' AS settings, ${DATASET_HASH} <> hash AS is_stand_in
      FROM (SELECT * FROM task WHERE dataset_hash >= hash AND kind = 'evaluate' ORDER BY dataset_hash LIMIT 1) task
        JOIN run ON task_key = key JOIN cell ON cell.study_id = run.study_id AND position = cell_position
      WHERE dataset_hash = hash LIMIT 1) first_use ON name IS NULL
    WHERE is_stand_in IS NOT TRUE AND (name IS NOT NULL OR hash NOT IN (
      SELECT dataset_hash FROM study JOIN study_task ON study_id = id JOIN task ON key = task_key
      WHERE fingerprint LIKE '${GATEWAY_PREFIX}%'))
    ORDER BY name, "storedAt" DESC, hash`);
  return rows;
}
