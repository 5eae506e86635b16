import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { InputError } from '@radioprint/core';
import type pg from 'pg';
import { LOCKS } from './locks.js';
import { MIGRATIONS } from './package-files.js';
import { inTransaction } from './transaction.js';

// Prisma's ledger. Its own runner needs a native engine that is downloaded, so it cannot be relied on at run time.
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
    migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

/** Oldest first. */
export function migrationNames(): string[] {
  return readdirSync(MIGRATIONS, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort();
}

/** Applies the pending migrations, up to `last` if that is given, in the caller's transaction. */
export async function applyMigrations(client: pg.PoolClient, last?: string): Promise<void> {
  const names = migrationNames();
  await client.query('SELECT pg_advisory_xact_lock($1)', [LOCKS.migrations]);
  await client.query(CREATE_LEDGER);
  const ledger = await client.query<{ name: string }>('SELECT migration_name AS name FROM _prisma_migrations');
  const applied = ledger.rows.map((row) => row.name);
  const foreign = applied.find((name) => !names.includes(name));
  if (foreign) {
    throw new InputError(
      `The database has the migration ${foreign}, so it belongs to a later radioprint or to another program. ` +
        'Upgrade radioprint, or point DATABASE_URL at another database.',
    );
  }
  for (const name of names.filter((name) => !applied.includes(name) && name <= (last ?? name))) {
    const sql = readFileSync(new URL(`${name}/migration.sql`, MIGRATIONS), 'utf8');
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), createHash('sha256').update(sql).digest('hex'), name],
    );
  }
}

/** Applies the pending migrations, all or none. */
export function migrate(pool: pg.Pool): Promise<void> {
  return inTransaction(pool, applyMigrations);
}
