import type { Database, Transaction } from './database.js';
import { Prisma } from './generated/client.js';
import { LOCKS } from './locks.js';

/** A worker, a running task or a study whose owner has been silent for this long is taken to be abandoned. */
export const LEASE_SECONDS = 15;
export const LEASE = Prisma.raw(`interval '${LEASE_SECONDS} seconds'`);

const QUEUED_PER_SLOT = 2;

/** A task in the queue. The queue holds nothing else, so it can be erased and filled again at any time. */
export interface Delivery {
  key: string;
  queue: string;
  deliveries: number;
}

/** Makes tasks ready whose input has succeeded. A task whose input has diverged or failed ends the same way. */
export async function settleWaitingTasks(tx: Transaction, inputKey?: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE task SET reason = input.reason,
      status = CASE WHEN input.status = 'succeeded' THEN 'ready' ELSE input.status END
    FROM task input
    WHERE input.key = task.input_key AND task.status = 'waiting' AND input.status IN ('succeeded', 'diverged', 'failed')
      ${inputKey ? Prisma.sql`AND input.key = ${inputKey}` : Prisma.empty}`;
}

/**
 * Marks as queued as many ready tasks as the live workers of `queue` have room for, and returns them for the caller to
 * enqueue. Active studies take turns, the one with the fewest tasks under way first.
 */
export function releaseTasks(db: Database, queue: string): Promise<Delivery[]> {
  return db.prisma.$transaction(async (tx) => {
    const [{ locked }] = await tx.$queryRaw<{ locked: boolean }[]>`
      SELECT pg_try_advisory_xact_lock(${LOCKS.reconciler}) AS locked`;
    if (!locked) return [];
    const [{ room }] = await tx.$queryRaw<{ room: number }[]>`
      SELECT ((SELECT coalesce(sum(slots), 0) FROM worker WHERE ${queue} = ANY(queues) AND seen_at > now() - ${LEASE})
        * ${QUEUED_PER_SLOT}::int - (SELECT count(*) FROM task WHERE status = 'queued' AND queue = ${queue}))::int AS room`;
    if (room <= 0) return [];
    return tx.$queryRaw<Delivery[]>`
      WITH under_way AS (
        SELECT study_id, count(*) AS tasks FROM task JOIN study_task ON task_key = key
        WHERE status IN ('queued', 'running') GROUP BY study_id
      ), wanted AS (
        SELECT next.key, coalesce(under_way.tasks, 0) + row_number() OVER (PARTITION BY study.id ORDER BY next.position) AS turn
        FROM study LEFT JOIN under_way ON under_way.study_id = study.id
        CROSS JOIN LATERAL (
          SELECT key, position FROM study_task JOIN task ON key = task_key
          WHERE study_id = study.id AND status = 'ready' AND queue = ${queue} ORDER BY position LIMIT ${room}
        ) next
        WHERE study.active_until > now()
      ), chosen AS (
        SELECT key, min(turn) AS turn FROM wanted GROUP BY key ORDER BY turn, key LIMIT ${room}
      ), released AS (
        UPDATE task SET status = 'queued', deliveries = deliveries + 1 FROM chosen
        WHERE task.key = chosen.key AND task.status = 'ready' RETURNING task.key, queue, deliveries, turn
      )
      SELECT key, queue, deliveries FROM released ORDER BY turn, key`;
  });
}

export function queuedTasks(db: Database, queue: string): Promise<Delivery[]> {
  return db.prisma.task.findMany({
    where: { status: 'queued', queue },
    select: { key: true, queue: true, deliveries: true },
  });
}

/** Keeps a study's tasks flowing for one more lease. */
export async function keepStudyActive(db: Database, studyId: number): Promise<void> {
  await db.prisma.$executeRaw`UPDATE study SET active_until = now() + ${LEASE} WHERE id = ${studyId}`;
}

export async function pauseStudy(db: Database, studyId: number): Promise<void> {
  await db.prisma.$executeRaw`UPDATE study SET active_until = now() - interval '1 second' WHERE id = ${studyId}`;
}
