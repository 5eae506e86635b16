import { hash, randomBytes } from 'node:crypto';
import { InputError, nearestName } from '@radioprint/core';
import type { Database } from '../database.js';
import type { Token, TokenRole } from '../generated/client.js';
import { query, sql } from '../sql.js';

export type { TokenRole };
export type TokenHolder = Pick<Token, 'name' | 'role'>;

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}._@ -]{0,63}$/u;
const SECRET = /^rp_[\w-]{43}$/;
const DAY_MS = 24 * 3600 * 1000;

/** A secret has 256 random bits, so a slow hash would add nothing. */
const hashOf = (secret: string) => hash('sha256', secret);

/** Gives the secret, which cannot be had again. */
export async function createToken(db: Database, name: string, role: TokenRole, days?: number): Promise<string> {
  if (!NAME.test(name)) {
    throw new InputError("A token's name is 1 to 64 letters, digits, spaces or . _ @ -, from a letter or digit on.");
  }
  const secret = `rp_${randomBytes(32).toString('base64url')}`;
  const expiresAt = days === undefined ? null : new Date(Date.now() + days * DAY_MS);
  const data = { name, role, hash: hashOf(secret), expiresAt };
  const { count } = await db.prisma.token.createMany({ data, skipDuplicates: true });
  if (count === 0) throw new InputError(`There is or was a token "${name}". Choose another name.`);
  return secret;
}

export function listTokens(db: Database): Promise<Omit<Token, 'hash'>[]> {
  return db.prisma.token.findMany({ omit: { hash: true }, orderBy: [{ createdAt: 'asc' }, { name: 'asc' }] });
}

export async function revokeToken(db: Database, name: string): Promise<void> {
  const names = (await listTokens(db)).map((token) => token.name);
  if (!names.includes(name)) {
    const hint = names.length ? `Did you mean "${nearestName(name, names)}"?` : 'None has been created.';
    throw new InputError(`There is no token of that name. ${hint}`);
  }
  await db.prisma.token.updateMany({ where: { name, revokedAt: null }, data: { revokedAt: new Date() } });
}

/** Nobody, for a secret that is unknown, expired or revoked. */
export async function findTokenHolder(db: Database, secret: string): Promise<TokenHolder | undefined> {
  if (!SECRET.test(secret)) return undefined;
  const [holder] = await query<TokenHolder>(
    db,
    sql`SELECT name, role::text FROM token
      WHERE hash = ${hashOf(secret)} AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())`,
  );
  return holder;
}
