import type pg from 'pg';
import type { Database } from '../database.js';
import { inTransaction } from '../transaction.js';

export const ONE_MOMENT = `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL work_mem = '64MB'`;

/** Reads the database as it was at one moment, while workers carry on. */
export function inSnapshot<Result>(db: Database, read: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
  return inTransaction(db.pool, async (client) => {
    await client.query(ONE_MOMENT);
    return read(client);
  });
}
