// Progress is read from the tasks that have not succeeded, so its cost does not grow with the results that are stored.
import type { Database } from '../database.js';
import type { Study, TaskStatus } from '../generated/client.js';
import { sql } from '../sql.js';
import { GATEWAY_PREFIX } from './open-studies.js';

const NOT_SUCCEEDED = sql`status IN ('waiting', 'ready', 'queued', 'running', 'diverged', 'failed')`;

export interface OpenWork {
  studyId: number;
  priority: number;
  queue: string;
  status: TaskStatus;
  tasks: number;
  runs: number;
  /** Estimates for a nominal core, less what is done: of all these tasks, and of the longest. */
  seconds: number;
  longestSeconds: number;
}

/** The tasks of these studies that have not succeeded, by queue and status. */
export function countOpenWork(db: Database, studyIds: number[]): Promise<OpenWork[]> {
  return db.prisma.$queryRaw`
    WITH open AS (
      SELECT key, queue, status::text, estimated_seconds * (1 - progress) AS seconds FROM task WHERE ${NOT_SUCCEEDED}
    ), tasks AS (
      SELECT study_id, open.queue, status, count(*)::int AS tasks, sum(seconds) AS seconds, max(seconds) AS longest
      FROM open JOIN study_task ON task_key = key WHERE study_id = ANY(${studyIds}) GROUP BY 1, 2, 3
    ), runs AS (
      SELECT study_id, queue, status, count(*)::int AS runs
      FROM open JOIN run ON task_key = key WHERE study_id = ANY(${studyIds}) GROUP BY 1, 2, 3)
    SELECT id AS "studyId", priority, queue, status, tasks, coalesce(runs, 0) AS runs, seconds, longest AS "longestSeconds"
    FROM tasks LEFT JOIN runs USING (study_id, queue, status) JOIN study ON id = study_id`;
}

export type ListedStudy = Omit<Study, 'definition'> & { cells: number };

/** Newest submission first. */
export async function pageOfStudies(
  db: Database,
  { search = '', id, offset = 0, limit }: { search?: string; id?: number; offset?: number; limit?: number },
): Promise<{ total: number; studies: ListedStudy[] }> {
  const name = { contains: search.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' } as const;
  const where = { id, name, NOT: { fingerprint: { startsWith: GATEWAY_PREFIX } } };
  const [total, studies] = await Promise.all([
    db.prisma.study.count({ where }),
    db.prisma.study.findMany({
      where,
      omit: { definition: true },
      orderBy: [{ submittedAt: 'desc' }, { id: 'desc' }],
      skip: offset,
      take: limit,
    }),
  ]);
  const cells = await db.prisma.$queryRaw<{ count: number }[]>`
    SELECT coalesce((SELECT max(position) + 1 FROM cell WHERE study_id = id), 0) AS count
    FROM unnest(${studies.map((study) => study.id)}::int[]) WITH ORDINALITY listed (id, place) ORDER BY place`;
  return { total, studies: studies.map((study, i) => ({ ...study, cells: cells[i].count })) };
}

/** How many tasks each worker process is computing. */
export function countBusySlots(db: Database): Promise<{ host: string; pid: number; busy: number }[]> {
  return db.prisma.$queryRaw`
    SELECT host, pid, count(*)::int AS busy FROM task JOIN attempt ON token = attempt_token
    WHERE status = 'running' GROUP BY host, pid`;
}

/** The studies that were left to the workers, with no command waiting for them. */
export async function detachedStudyIds(db: Database): Promise<Set<number>> {
  const studies = await db.prisma.study.findMany({ where: { mode: 'detached' }, select: { id: true } });
  return new Set(studies.map((study) => study.id));
}
