import { setTimeout as sleep } from 'node:timers/promises';
import { TOKEN_MEMORY_MS } from '@radioprint/http';
import { createToken, listTokens, revokeToken, type TokenRole } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { alignColumns, note, print, printJson } from '../output.js';

export function create(name: string, { role, days }: { role: TokenRole; days?: number }): Promise<void> {
  return withDatabase(async (db) => {
    print(await createToken(db, name, role, days));
    note(`Created "${name}" with the role ${role}. Keep the token: it cannot be shown again.`);
  });
}

export function list(options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const tokens = await listTokens(db);
    if (options.format === 'json') return printJson(tokens);
    if (tokens.length === 0) return note('There are no tokens. Make one with `radioprint token create`.');
    const rows = tokens.map(({ name, role, createdAt, expiresAt, revokedAt }) => [
      name,
      role,
      ...[createdAt, expiresAt, revokedAt].map((time) => time?.toISOString() ?? '-'),
    ]);
    print(alignColumns([['name', 'role', 'created', 'expires', 'revoked'], ...rows]));
  });
}

export function revoke(name: string): Promise<void> {
  return withDatabase(async (db) => {
    await revokeToken(db, name);
    // By then no server remembers it.
    await sleep(TOKEN_MEMORY_MS);
    note(`Revoked "${name}".`);
  });
}
