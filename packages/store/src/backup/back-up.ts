import { to as copyTo } from 'pg-copy-streams';
import type { Database } from '../database.js';
import { inTransaction } from '../transaction.js';
import { writeBackupFile, type Table } from './file.js';
import { identifiers, namesInSchema, NO_TIME_LIMITS, withColumns } from './tables.js';

/** These describe live processes and their queues, which a restored copy must not take for its own. */
const LEFT_OUT = ['installation', 'worker', 'repair_turn'];

/** Writes the database as it was at one moment. Workers carry on meanwhile. */
export function backUpDatabase(db: Database, path: string): Promise<void> {
  const names = namesInSchema('model').filter((name) => !LEFT_OUT.includes(name));
  return inTransaction(db.pool, async (client) => {
    await client.query(`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; ${NO_TIME_LIMITS}`);
    // Before the snapshot is taken, because a migration or a restore would show through it.
    await client.query(`LOCK ${identifiers(names)} IN ACCESS SHARE MODE`);
    const { rows: tables } = await client.query<Table>(
      `SELECT name, array_agg(attname::text ORDER BY attnum) AS columns
       FROM unnest($1::text[]) name JOIN pg_attribute ON attrelid = quote_ident(name)::regclass
       WHERE attnum > 0 AND NOT attisdropped AND attgenerated = '' GROUP BY name ORDER BY name`,
      [names],
    );
    const { rows } = await client.query<{ migration: string }>(
      'SELECT max(migration_name COLLATE "C") AS migration FROM _prisma_migrations',
    );
    const header = { createdAt: new Date().toISOString(), migration: rows[0].migration, tables };
    await writeBackupFile(path, header, (table) =>
      client.query(copyTo(`COPY ${withColumns(table)} TO STDOUT (FORMAT binary)`)),
    );
  });
}
