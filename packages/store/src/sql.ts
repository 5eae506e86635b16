import { createHash } from 'node:crypto';
import type pg from 'pg';
import type { Database } from './database.js';
import { Prisma } from './generated/client.js';

export type Sql = Prisma.Sql;
export const { sql } = Prisma;

export const secondsFromNow = (seconds: number | Sql) => sql`clock_timestamp() + make_interval(secs => ${seconds})`;

/** A true condition that spares its statement the wait for the disk. Only for changes that a crash may safely undo. */
export const UNFLUSHED = sql`set_config('synchronous_commit', 'off', true) IS NOT NULL`;

/** A dying process may write anything, but text in Postgres cannot hold a NUL. */
export const storable = (text?: string | null) => text?.replaceAll('\0', '\uFFFD') ?? null;

/**
 * Runs one prepared statement. Workers make each state change this way, and not in a transaction of several: it takes
 * one round trip, and a worker that freezes or loses its network is never left holding a lock.
 */
export async function query<Row extends object>(db: Database, { text, values }: Sql): Promise<Row[]> {
  const name = createHash('sha256').update(text).digest('base64');
  return (await db.pool.query<Row>({ name, text, values })).rows;
}

/** The raw statements of a transaction, which may be Prisma's. */
export interface Statements {
  $queryRaw<Rows>(strings: TemplateStringsArray, ...values: unknown[]): Promise<Rows>;
  $executeRaw(strings: TemplateStringsArray, ...values: unknown[]): Promise<number>;
}

/** For a transaction outside Prisma. */
export function statementsOn(client: pg.ClientBase): Statements {
  const run = ({ text, values }: Sql) => client.query(text, values);
  return {
    $queryRaw: async <Rows>(...statement: Parameters<typeof sql>) => (await run(sql(...statement))).rows as Rows,
    $executeRaw: async (...statement) => (await run(sql(...statement))).rowCount ?? 0,
  };
}
