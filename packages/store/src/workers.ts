import type { Database } from './database.js';
import type { Worker } from './generated/client.js';
import { LEASE } from './reconcile.js';

export type WorkerRecord = Omit<Worker, 'seenAt'>;

export async function announceWorker(db: Database, { id, host, pid, slots, queues }: WorkerRecord): Promise<void> {
  await db.prisma.$executeRaw`
    INSERT INTO worker (id, host, pid, slots, queues) VALUES (${id}::uuid, ${host}, ${pid}, ${slots}, ${queues})
    ON CONFLICT (id) DO UPDATE SET seen_at = now()`;
}

/** Also forgets the workers that died without a word. */
export async function retireWorker(db: Database, id: string): Promise<void> {
  await db.prisma.$executeRaw`DELETE FROM worker WHERE id = ${id}::uuid OR seen_at < now() - ${LEASE}`;
}

export function liveWorkers(db: Database): Promise<Omit<WorkerRecord, 'id'>[]> {
  return db.prisma
    .$queryRaw`SELECT host, pid, slots, queues FROM worker WHERE seen_at > now() - ${LEASE} ORDER BY host, pid`;
}

/** Measured over estimated time of this host's latest trainings, or nothing if it has run none. */
export async function hostSlowness(db: Database, host: string, queue: string): Promise<number | undefined> {
  const [{ ratio }] = await db.prisma.$queryRaw<{ ratio: number | null }[]>`
    SELECT sum(compute_seconds) / sum(estimated_seconds) AS ratio FROM (
      SELECT compute_seconds, estimated_seconds FROM attempt JOIN task ON key = task_key
      WHERE host = ${host} AND queue = ${queue} AND kind = 'train' AND outcome = 'succeeded'
      ORDER BY finished_at DESC LIMIT 200) latest`;
  return ratio ?? undefined;
}
