import { sql, type Sql, type Statements } from './sql.js';

export const FINISHED = sql`('succeeded', 'diverged', 'failed')`;

/** A waiting task becomes ready when its `input` has succeeded, and otherwise ends as that did. */
export const FOLLOW_INPUT = sql`
  reason = input.reason, status = CASE WHEN input.status = 'succeeded' THEN 'ready' ELSE input.status END`;

/**
 * Does what the end of an attempt does, for tasks that it could not see because they were submitted meanwhile, or later.
 * `keys` is a query for the tasks to look at.
 */
export async function settleTasks(tx: Statements, keys: Sql): Promise<void> {
  await tx.$executeRaw`
    UPDATE task SET ${FOLLOW_INPUT} FROM task input
    WHERE task.key IN (${keys}) AND task.status = 'waiting' AND input.key = task.input_key AND input.status IN ${FINISHED}`;
  // The lock keeps a task that is being retried at this moment from being struck off.
  await tx.$executeRaw`
    UPDATE study_task SET queue = NULL WHERE queue IS NOT NULL AND task_key = ANY(ARRAY(
      SELECT key FROM task WHERE key IN (${keys}) AND status IN ${FINISHED} FOR SHARE SKIP LOCKED))`;
}
