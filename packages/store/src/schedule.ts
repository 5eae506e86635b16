import { InputError } from '@radioprint/core';
import { changeCatalogue, type Database } from './database.js';
import { isImported } from './review/imported.js';
import { settleTasks } from './settle.js';
import { query, secondsFromNow, sql, type Statements } from './sql.js';

/** An attended study pauses when the command that waits for it has been silent for this long. */
const ATTENDANCE = secondsFromNow(15);

export const STUDY_IS_ACTIVE = sql`(study.mode = 'detached' OR (study.mode = 'attended' AND study.active_until > now()))`;

/** A row for each active study that needs the enclosing query's `task`. */
export const STUDIES_WANTING_TASK = sql`
  SELECT FROM study_task JOIN study ON study.id = study_id WHERE task_key = task.key AND ${STUDY_IS_ACTIVE}`;

/** What is left out stays as it was. */
export interface Schedule {
  /** The study stays active with no command waiting for it. */
  detached?: boolean;
  priority?: number;
  exclusive?: boolean;
}

/** Makes a study active, and gives its failed tasks another chance. Returns how many those are. */
export async function openStudy(tx: Statements, studyId: number, schedule: Schedule): Promise<number> {
  const { detached = false, priority = null, exclusive = null } = schedule;
  const [{ retried }] = await tx.$queryRaw<{ retried: number }[]>`
    WITH retried AS (
      UPDATE task SET crashes = 0, losses = 0, retry_at = NULL, reason = NULL, attempt_token = NULL,
        status = CASE WHEN input_key IS NULL THEN 'ready' ELSE 'waiting' END::task_status
      WHERE status = 'failed' AND key IN (SELECT task_key FROM study_task WHERE study_id = ${studyId})
      RETURNING key, queue
    ), listed AS (UPDATE study_task SET queue = retried.queue FROM retried WHERE task_key = key)
    SELECT count(*)::int AS retried FROM retried`;
  await settleTasks(tx, sql`SELECT task_key FROM study_task WHERE study_id = ${studyId} AND queue IS NOT NULL`);
  await tx.$executeRaw`
    UPDATE study SET mode = CASE WHEN ${detached} OR mode = 'detached' THEN 'detached' ELSE 'attended' END::study_mode,
      priority = coalesce(${priority}, priority), exclusive = coalesce(${exclusive}, exclusive), active_until = ${ATTENDANCE}
    WHERE id = ${studyId}`;
  // The window is dealt afresh, so that this study does not wait behind what others have queued.
  await tx.$executeRaw`
    UPDATE task SET status = 'ready'
    WHERE key = ANY(ARRAY(SELECT key FROM task WHERE status = 'queued' FOR NO KEY UPDATE SKIP LOCKED))`;
  return retried;
}

/** Hands a cancelled, paused or partly failed study to the workers again. Returns how many tasks had failed. */
export function retryStudy(db: Database, studyId: number, priority?: number): Promise<number> {
  return changeCatalogue(db, async (tx) => {
    const study = await tx.study.findUnique({ where: { id: studyId } });
    if (study && isImported(study)) {
      throw new InputError(
        `"${study.name}" was imported, so nothing of it is computed here. Run its study file instead.`,
      );
    }
    return openStudy(tx, studyId, { detached: true, priority });
  });
}

/** Its results stay. Workers hand back the running tasks that no active study needs. */
export async function cancelStudy(db: Database, studyId: number): Promise<void> {
  await db.prisma.study.updateMany({ where: { id: studyId }, data: { mode: 'cancelled' } });
}

/** Keeps an attended study active for a while longer. False when it has been cancelled or deleted. */
export async function keepStudyActive(db: Database, studyId: number): Promise<boolean> {
  const kept = await query(
    db,
    sql`UPDATE study SET active_until = ${ATTENDANCE} WHERE id = ${studyId} AND mode <> 'cancelled' RETURNING id`,
  );
  return kept.length > 0;
}

/** For an attended study. A detached one carries on. */
export async function pauseStudy(db: Database, studyId: number): Promise<void> {
  await query(db, sql`UPDATE study SET active_until = now() - interval '1 second' WHERE id = ${studyId}`);
}

export async function wasSubmittedWithin(db: Database, seconds: number): Promise<boolean> {
  return (await query(db, sql`SELECT FROM study WHERE submitted_at > ${secondsFromNow(-seconds)} LIMIT 1`)).length > 0;
}

export async function activeStudyIds(db: Database): Promise<Set<number>> {
  const studies = await query<{ id: number }>(db, sql`SELECT id FROM study WHERE ${STUDY_IS_ACTIVE}`);
  return new Set(studies.map((study) => study.id));
}
