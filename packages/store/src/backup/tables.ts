import { readFileSync } from 'node:fs';
import pg from 'pg';
import { MIGRATIONS } from '../package-files.js';
import type { Table } from './file.js';

/** The names in the database of the schema's models or enums. A lab's own tables may stand beside them. */
export function namesInSchema(kind: 'model' | 'enum'): string[] {
  const schema = readFileSync(new URL('../schema.prisma', MIGRATIONS), 'utf8');
  const blocks = [...schema.matchAll(new RegExp(`^${kind} (\\w+) \\{(.*?)^\\}`, 'gms'))];
  return blocks.map(([, name, body]) => /@@map\("(.+?)"\)/.exec(body)?.[1] ?? name);
}

export const identifiers = (names: string[]) => names.map((name) => pg.escapeIdentifier(name)).join(', ');

export const withColumns = ({ name, columns }: Table) => `${identifiers([name])} (${identifiers(columns)})`;

/** A server's own limits are meant for queries, and would cut a large copy short. */
export const NO_TIME_LIMITS = 'SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0';
