// Loading many rows. COPY is several times faster than any INSERT, but Prisma cannot send it.
import { pipeline } from 'node:stream/promises';
import type pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';

export type Field = string | number | boolean | undefined | readonly string[];

const ROWS_PER_WRITE = 200;
const KEYS_PER_LOOKUP = 10_000;
const INSUFFICIENT_PRIVILEGE = '42501';
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

/** In COPY's text format. */
function encode(field: Field): string {
  if (field === undefined) return '\\N';
  if (typeof field === 'string') return field.replace(/[\\\t\n\r]/g, (character) => ESCAPES[character]);
  if (typeof field !== 'object') return String(field);
  return encode(`{${field.map((item) => `"${item.replace(/["\\]/g, '\\$&')}"`).join()}}`);
}

/** Rows are encoded while the server stores earlier ones. `table` and the names of `columns` are SQL, never user text. */
export function copyRows<Row>(
  client: pg.ClientBase,
  table: string,
  rows: readonly Row[],
  columns: Record<string, (row: Row, index: number) => Field>,
): Promise<void> {
  const fields = Object.values(columns);
  function* writes(): Iterable<Buffer> {
    for (let start = 0; start < rows.length; start += ROWS_PER_WRITE) {
      const lines = rows
        .slice(start, start + ROWS_PER_WRITE)
        .map((row, i) => fields.map((field) => encode(field(row, start + i))).join('\t'));
      yield Buffer.from(`${lines.join('\n')}\n`);
    }
  }
  return pipeline(writes, client.query(copyFrom(`COPY ${table} (${Object.keys(columns).join()}) FROM STDIN`)));
}

/** An index fills faster in its own order. */
export const sortedBy = <Row>(rows: readonly Row[], keyOf: (row: Row) => string): Row[] =>
  rows.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));

/** The rows whose `key` is not in the table yet, since COPY cannot skip the others. */
export async function absentFrom<Row extends { key: string }>(
  client: pg.ClientBase,
  table: string,
  rows: readonly Row[],
): Promise<Row[]> {
  const present = new Set<string>();
  for (let start = 0; start < rows.length; start += KEYS_PER_LOOKUP) {
    const keys = rows.slice(start, start + KEYS_PER_LOOKUP).map((row) => row.key);
    const found = await client.query<{ key: string }>(`SELECT key FROM ${table} WHERE key = ANY($1)`, [keys]);
    for (const { key } of found.rows) present.add(key);
  }
  return rows.filter((row) => !present.has(row.key));
}

/**
 * Postgres checks a foreign key with a query for each row, which takes longer than storing the row. Within a transaction,
 * this turns that off for `load`, if the role may. The caller answers for every reference.
 */
export async function withoutKeyChecks(client: pg.ClientBase, load: () => Promise<void>): Promise<void> {
  try {
    await client.query('SAVEPOINT unchecked; SET LOCAL session_replication_role = replica; RELEASE unchecked');
  } catch (error) {
    if ((error as pg.DatabaseError).code !== INSUFFICIENT_PRIVILEGE) throw error;
    await client.query('ROLLBACK TO unchecked; RELEASE unchecked');
    return load();
  }
  await load();
  await client.query('SET LOCAL session_replication_role = DEFAULT');
}
