import type pg from 'pg';

/** A transaction outside Prisma, for SQL scripts and for bytes, which Prisma would copy several times over. */
export async function inTransaction<Result>(
  pool: pg.Pool,
  work: (client: pg.PoolClient) => Promise<Result>,
): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const result = await work(client);
    await client.query('COMMIT');
    client.release();
    return result;
  } catch (error) {
    // Closing the connection rolls back, also when it is broken.
    client.release(true);
    throw error;
  }
}
