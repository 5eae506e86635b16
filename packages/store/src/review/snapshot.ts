import type pg from 'pg';
import Cursor from 'pg-cursor';
import { NO_TIME_LIMITS } from '../backup/tables.js';
import type { Database } from '../database.js';
import { inTransaction } from '../transaction.js';

const ROWS_PER_BATCH = 500;
const ONE_MOMENT = `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL work_mem = '64MB'`;

/** Reads the database as it was at one moment, while workers carry on. */
export function inSnapshot<Result>(db: Database, read: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
  return inTransaction(db.pool, async (client) => {
    await client.query(ONE_MOMENT);
    return read(client);
  });
}

/** As `inSnapshot`, for results that are streamed. The connection is held until the stream ends or is closed. */
export async function* streamSnapshot<Item>(
  db: Database,
  read: (client: pg.PoolClient) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const client = await db.pool.connect();
  try {
    await client.query(`BEGIN; ${ONE_MOMENT}; ${NO_TIME_LIMITS}`);
    yield* read(client);
  } finally {
    // Closing the connection ends the transaction, and any cursor that was left open.
    client.release(true);
  }
}

/** The rows of a query, some at a time. */
export async function* batchesOf<Row>(client: pg.ClientBase, text: string, values: unknown[]): AsyncGenerator<Row[]> {
  const cursor = client.query(new Cursor<Row>(text, values));
  for (let rows = await cursor.read(ROWS_PER_BATCH); rows.length > 0;) {
    // Postgres finds the next rows while the caller works on these. If the caller leaves, nobody hears how that ends.
    const next = cursor.read(ROWS_PER_BATCH);
    next.catch(() => undefined);
    yield rows;
    rows = await next;
  }
}
