import { deleteUnusedArtifacts, storeArtifact } from './artifacts.js';
import { isHeldBy, type Claim } from './attempts.js';
import type { Database } from './database.js';
import { query, sql } from './sql.js';

/**
 * Replaces the task's checkpoint. It has got further, so its crashes so far are forgiven.
 * False, with nothing changed, when the task has been taken away from this attempt.
 */
export async function saveCheckpoint(db: Database, claim: Claim, bytes: Uint8Array): Promise<boolean> {
  const hash = await storeArtifact(db, bytes);
  const [saved] = await query<{ previous: string | null }>(
    db,
    sql`
    WITH held AS (UPDATE task SET crashes = 0, losses = 0 WHERE ${isHeldBy(claim)} RETURNING key),
    saved AS (
      INSERT INTO task_artifact SELECT key, 'checkpoint', ${hash} FROM held
      ON CONFLICT (task_key, role) DO UPDATE SET hash = excluded.hash)
    SELECT (SELECT hash FROM task_artifact WHERE task_key = key AND role = 'checkpoint') AS previous FROM held`,
  );
  const spare = saved ? saved.previous : hash;
  if (spare) await deleteUnusedArtifacts(db.prisma, [spare]);
  return saved !== undefined;
}
