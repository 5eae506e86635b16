import type { Drill } from './drill.js';
import type { WorkerProgram } from './local-cluster.js';

// A table lock stops a process at an exact point, so the product needs no hooks for being crashed there.

interface Blocked {
  /** The Postgres process that serves it. */
  backend: number;
  name: string;
  table: string | null;
}

/** Holds up every write to `table` during `use`, which can list the connections that are waiting for a lock. */
export function withWritesBlocked<Result>(
  { db }: Drill,
  table: 'metric' | 'run',
  use: (blocked: () => Promise<Blocked[]>) => Promise<Result>,
): Promise<Result> {
  const blocked = () => db.prisma.$queryRaw<Blocked[]>`
    SELECT pid AS backend, application_name AS name, relation::regclass::text AS "table"
    FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted`;
  return db.prisma.$transaction(async (tx) => {
    await tx.$executeRawUnsafe(`LOCK TABLE ${table} IN SHARE MODE`);
    return use(blocked);
  });
}

export interface Caught {
  worker: WorkerProgram;
  token: string;
  taskKey: string;
}

/** The attempts that the workers have in hand, oldest first. */
export async function attemptsInHand(drill: Drill, kind?: 'train'): Promise<Caught[]> {
  const attempts = await drill.db.prisma.attempt.findMany({
    where: { outcome: null, task: { kind } },
    orderBy: { startedAt: 'asc' },
  });
  return attempts.flatMap(({ pid, token, taskKey }) => {
    const worker = drill.workers.find((candidate) => candidate.pid === pid);
    return worker ? [{ worker, token, taskKey }] : [];
  });
}

/**
 * Freezes a worker that has stored a task's artifacts and sent its commit, which then either reaches the tables or is
 * cut off. Gives nothing if the study finishes first, or if the only commits are of claims that a crash of Postgres undid:
 * those must get through, to be refused, before their workers can go on.
 */
export async function freezeAtCommit(drill: Drill, commit: 'arrives' | 'is cut off'): Promise<Caught | undefined> {
  const found = await withWritesBlocked(drill, 'metric', (blocked) =>
    drill.whileWorking('a commit', async () => {
      const commits = (await blocked()).filter(({ table }) => table === 'metric');
      for (const caught of await attemptsInHand(drill)) {
        const connections = commits.filter(({ name }) => name === caught.worker.name);
        if (connections.length === 0) continue;
        caught.worker.signal('SIGSTOP');
        for (const { backend } of commit === 'is cut off' ? connections : []) {
          await drill.db.prisma.$queryRaw`SELECT pg_terminate_backend(${backend}::int, 60000)`;
        }
        return { caught };
      }
      return commits.length > 0 && { caught: undefined };
    }),
  );
  return found ? found.caught : undefined;
}
