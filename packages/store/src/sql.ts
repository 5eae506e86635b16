import { createHash } from 'node:crypto';
import type { Database } from './database.js';
import { Prisma } from './generated/client.js';

export type Sql = Prisma.Sql;
export const { sql } = Prisma;

export const secondsFromNow = (seconds: number | Sql) => sql`clock_timestamp() + make_interval(secs => ${seconds})`;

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
