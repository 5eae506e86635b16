// A role that can read the review_ views, and do nothing else.
import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { InputError } from '@radioprint/core';
import pg from 'pg';
import type { Database } from '../database.js';
import { inTransaction } from '../transaction.js';

const MARK = 'Reads the results of radioprint';
const INSUFFICIENT_PRIVILEGE = '42501';
const ITERATIONS = 4096;

/** RFC 5802, so that the password itself never reaches the server or its log. */
function scramSecret(password: string): string {
  const salt = randomBytes(16);
  const key = (name: string) =>
    createHmac('sha256', pbkdf2Sync(password, salt, ITERATIONS, 32, 'sha256'))
      .update(name)
      .digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$${ITERATIONS}:${salt.toString('base64')}$${stored}:${key('Server Key').toString('base64')}`;
}

/**
 * What Postgres gives to every role, and lets one write: temporary tables, tables in an open schema, large objects and
 * log records. An advisory lock would stall every command. For each that $1 still has, this gives the statements that
 * take it from everyone and hand it back to the other roles.
 */
const OPENINGS = `
  WITH opening (privilege, object) AS (
    SELECT 'TEMPORARY', format('DATABASE %I', current_database()) WHERE has_database_privilege($1, current_database(), 'TEMPORARY')
    UNION ALL
    SELECT 'CREATE', format('DATABASE %I', current_database()) WHERE has_database_privilege($1, current_database(), 'CREATE')
    UNION ALL
    SELECT 'CREATE', format('SCHEMA %I', nspname) FROM pg_namespace
    WHERE nspname !~ '^pg_' AND has_schema_privilege($1, oid, 'CREATE')
    UNION ALL
    SELECT 'EXECUTE', 'FUNCTION ' || string_agg(oid::regprocedure::text, ', ' ORDER BY oid) FROM pg_proc
    WHERE pronamespace = 'pg_catalog'::regnamespace AND has_function_privilege($1, oid, 'EXECUTE')
      AND proname ~ '^(pg_(try_)?advisory_(xact_)?lock|lo_(creat|from_bytea)|pg_logical_emit_message)' HAVING count(*) > 0
  )
  SELECT format('REVOKE %s ON %s FROM PUBLIC;', privilege, object) || coalesce((
    SELECT format(' GRANT %s ON %s TO ', privilege, object) || string_agg(quote_ident(rolname), ', ') || ';' FROM pg_roles
    WHERE NOT rolsuper AND rolname !~ '^pg_' AND coalesce(shobj_description(oid, 'pg_authid'), '') NOT LIKE '${MARK}%'
  ), '') AS statement FROM opening`;

const openingsOf = async (client: pg.ClientBase, role: string) =>
  (await client.query<{ statement: string }>(OPENINGS, [role])).rows.map((row) => row.statement);

/** Closes those that this user may close, and gives the rest. */
async function closeOpenings(client: pg.ClientBase, role: string): Promise<string[]> {
  for (const statement of await openingsOf(client, role)) {
    await client.query(`SAVEPOINT closing; ${statement}`).catch((error: pg.DatabaseError) => {
      if (error.code !== INSUFFICIENT_PRIVILEGE) throw error;
      return client.query('ROLLBACK TO closing');
    });
  }
  return openingsOf(client, role);
}

async function makeRole(client: pg.ClientBase, role: string, password: string): Promise<void> {
  const { rows } = await client.query<{ database: string; schema: string; exists: boolean; comment: string | null }>(
    `SELECT current_database() AS database, current_schema() AS schema, oid IS NOT NULL AS exists,
       shobj_description(oid, 'pg_authid') AS comment FROM (SELECT) one LEFT JOIN pg_roles ON rolname = $1`,
    [role],
  );
  const [{ database, schema, exists, comment }] = rows;
  const mark = `${MARK} in ${database}.`;
  if (exists && comment !== mark)
    throw new InputError(`The role "${role}" belongs to something else. Give another name.`);
  const [name, inDatabase, inSchema] = [role, database, schema].map((text) => pg.escapeIdentifier(text));
  await client.query(`
    ${exists ? 'ALTER' : 'CREATE'} ROLE ${name} LOGIN NOINHERIT CONNECTION LIMIT 20 PASSWORD '${scramSecret(password)}';
    COMMENT ON ROLE ${name} IS ${pg.escapeLiteral(mark)};
    ALTER ROLE ${name} SET search_path = ${inSchema};
    ALTER ROLE ${name} SET default_transaction_read_only = on;
    ALTER ROLE ${name} SET idle_in_transaction_session_timeout = '10min';
    GRANT CONNECT ON DATABASE ${inDatabase} TO ${name};
    GRANT USAGE ON SCHEMA ${inSchema} TO ${name}`);
  await client.query('SELECT grant_review($1)', [role]);
}

export interface ReaderOptions {
  /** By default, the database user's with `_reader` added. */
  name?: string;
  /** The server is ours alone, so its other database is closed too. */
  embedded?: boolean;
  /** Accept a role that keeps what only a superuser can take from it. */
  trusted?: boolean;
}

/** Makes the role, or gives it a new password. Returns its address. */
export async function createReader(db: Database, { name, embedded, trusted }: ReaderOptions = {}): Promise<string> {
  const password = randomBytes(24).toString('hex');
  const role = await inTransaction(db.pool, async (client) => {
    const role = name ?? `${(await client.query<{ user: string }>('SELECT current_user AS user')).rows[0].user}_reader`;
    if (!/^(?!pg_|public$|none$)[a-z_][\w-]{0,62}$/i.test(role)) {
      throw new InputError(
        `"${role}" cannot name a role. Give up to 63 letters, digits, _ and -, starting with a letter.`,
      );
    }
    await makeRole(client, role, password).catch((error: pg.DatabaseError) => {
      if (error.code !== INSUFFICIENT_PRIVILEGE) throw error;
      throw new InputError(
        "This database user may not make that role. Run this once with an administrator's DATABASE_URL.",
      );
    });
    if (embedded) await client.query('REVOKE CONNECT ON DATABASE template1 FROM PUBLIC');
    const open = await closeOpenings(client, role);
    if (open.length === 0 || trusted) return role;
    throw new InputError(
      'No role was made, because it could still take locks or fill the disk. Have a superuser run the following in this ' +
        `database, or accept that with --trusted.\n${open.join('\n')}`,
    );
  });
  // Some addresses carry the user's own secrets as parameters.
  const url = new URL(db.url);
  for (const key of [...url.searchParams.keys()])
    if (!['host', 'port', 'sslmode'].includes(key)) url.searchParams.delete(key);
  return Object.assign(url, { username: role, password }).href;
}
