import { PrismaPg } from '@prisma/adapter-pg';
import { InputError, messageOf } from '@radioprint/core';
import type pg from 'pg';
import { attachEmbeddedServer, type Attachment } from './embedded/attach.js';
import { PrismaClient, type Prisma } from './generated/client.js';
import { LOCKS } from './locks.js';
import { migrate } from './migrate.js';
import { openPool } from './pool.js';
import type { Statements } from './sql.js';

export type DatabaseLocation = { url: string } | { home: string };

export interface Database {
  /** Holds the password. */
  readonly url: string;
  readonly prisma: PrismaClient;
  readonly pool: pg.Pool;
  close(): Promise<void>;
}

export type Transaction = Prisma.TransactionClient;

const MALFORMED_URL =
  'DATABASE_URL is not an address such as postgresql://user:password@host/name. Percent-encode a password.';

/** The pool throws a malformed address at once, which this turns into a rejection. */
const greet = async (pool: pg.Pool) => await pool.query('SELECT 1');

/** Connects and migrates. With `home`, the embedded server is started if need be, and stopped by its last user. */
export async function openDatabase(location: DatabaseLocation): Promise<Database> {
  // The driver would read anything else as a socket's or database's name, and repeat it, password and all, in an error.
  if ('url' in location && !/^postgres(ql)?:\/\//i.test(location.url)) throw new InputError(MALFORMED_URL);
  const server: Attachment =
    'url' in location
      ? { url: location.url, detach: () => Promise.resolve() }
      : await attachEmbeddedServer(location.home);
  const pool = openPool(server.url, 8);
  let prisma: PrismaClient | undefined;
  const close = async () => {
    await prisma?.$disconnect();
    await pool.end();
    await server.detach();
  };
  try {
    await greet(pool).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ERR_INVALID_URL') throw new InputError(MALFORMED_URL);
      throw new InputError(`Cannot connect to the database: ${messageOf(error) || error.code}. Check DATABASE_URL.`);
    });
    await migrate(pool);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    url: server.url,
    // It takes a while to make, and `report` does without.
    get prisma() {
      const transactionOptions = { maxWait: 60_000, timeout: 600_000 };
      return (prisma ??= new PrismaClient({ adapter: new PrismaPg(pool), transactionOptions }));
    },
    pool,
    close,
  };
}

/** Studies share tasks and artifacts, so one is added or deleted at a time. A command that falls silent loses its turn. */
export async function lockCatalogue(tx: Statements): Promise<void> {
  await tx.$executeRaw`SET LOCAL idle_in_transaction_session_timeout = '120s'`;
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCKS.catalogue})`;
}

export async function isCatalogueLocked({ pool }: Database): Promise<boolean> {
  return (await pool.query('SELECT WHERE NOT pg_try_advisory_xact_lock($1)', [LOCKS.catalogue])).rowCount === 1;
}

export function changeCatalogue<Result>(db: Database, change: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return db.prisma.$transaction(async (tx) => {
    await lockCatalogue(tx);
    return change(tx);
  });
}

const ERRORS_WHILE_REACHABLE = 3;
/** As Postgres and Prisma name it. A probe would not show it, because that may get a connection that is open already. */
const TOO_MANY_CONNECTIONS = ['53300', 'P2037'];

/** For the errors of one piece of work that is being repeated. Throws the third that no outage explains. */
export function tolerateOutages(db: Database): (error: unknown) => Promise<void> {
  let unexplained = 0;
  return async (error) => {
    if (TOO_MANY_CONNECTIONS.includes((error as { code?: string }).code ?? '')) return;
    const reachable = await db.pool.query('SELECT 1').catch(() => false);
    if (reachable && ++unexplained === ERRORS_WHILE_REACHABLE) throw error;
  };
}

export async function installationId(db: Database): Promise<string> {
  return (await db.prisma.installation.findFirstOrThrow()).id;
}

export async function describeDatabase(db: Database) {
  const [server] = await db.prisma.$queryRaw<{ postgres: string; bytes: number; migration: string }[]>`
    SELECT current_setting('server_version') AS postgres, pg_database_size(current_database())::float8 AS bytes,
      (SELECT max(migration_name) FROM _prisma_migrations) AS migration`;
  return {
    ...server,
    studies: await db.prisma.study.count(),
    runs: await db.prisma.run.count(),
    datasets: await db.prisma.dataset.count(),
    artifacts: await db.prisma.artifact.count(),
  };
}
