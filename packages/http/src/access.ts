import type { TokenRole } from '@radioprint/store';
import type { FastifyRequest } from 'fastify';
import { isForwarded, refuseOtherHosts, refuseOtherPages } from './browser-checks.js';
import { HttpError } from './errors.js';
import { ROLE_PERMISSIONS, rolesWith, type Permission } from './roles.js';
import type { FindHolder } from './token-memory.js';

export const COOKIE = 'radioprint_token';
const COOKIE_VALUE = new RegExp(`(?:^|;\\s*)${COOKIE}=([^;]+)`);

export interface Caller {
  /** The token's name and role. Null with no token. */
  name: string | null;
  role: TokenRole | null;
  permissions: readonly Permission[];
}

declare module 'fastify' {
  interface FastifyContextConfig {
    /** What a caller needs. A route that declares nothing is refused to everyone. */
    permission?: Permission | 'public';
  }
  interface FastifyRequest {
    caller: Caller;
  }
}

export interface AccessRules {
  findHolder: FindHolder;
  /** What needs no token. Empty unless the server listens on loopback. */
  withoutToken: readonly Permission[];
  cookie: boolean;
}

const CHANGES: readonly unknown[] = ['write', 'manage'] satisfies Permission[];

export async function callerWith(secret: string, rules: AccessRules, afresh: boolean): Promise<Caller | undefined> {
  const holder = await rules.findHolder(secret, afresh).catch(() => {
    throw new HttpError(503, 'The token cannot be checked, because the database does not answer.');
  });
  return holder && { ...holder, permissions: ROLE_PERMISSIONS[holder.role] };
}

export const badToken = () => new HttpError(401, 'The token is unknown, expired or revoked.');

/** A token decides alone, on loopback too, so that a reviewer's token never changes anything. */
async function identify(request: FastifyRequest, rules: AccessRules): Promise<Caller> {
  const { authorization, cookie = '' } = request.headers;
  const { permission } = request.routeOptions.config;
  const fromCookie = rules.cookie ? COOKIE_VALUE.exec(cookie)?.[1] : undefined;
  const secret = authorization === undefined ? fromCookie : authorization.replace(/^bearer +/i, '');
  if (secret !== undefined) {
    const caller = await callerWith(secret, rules, CHANGES.includes(permission));
    if (caller) return caller;
    // The page that signs in again is public.
    if (permission === 'public') return { name: null, role: null, permissions: [] };
    throw badToken();
  }
  return { name: null, role: null, permissions: isForwarded(request) ? [] : rules.withoutToken };
}

/** Runs before the body is read. */
export async function admit(request: FastifyRequest, rules: AccessRules): Promise<void> {
  if (rules.withoutToken.length > 0) refuseOtherHosts(request);
  refuseOtherPages(request);
  const { role, permissions } = (request.caller = await identify(request, rules));
  const { permission } = request.routeOptions.config;
  if (request.is404 || permission === 'public') return;
  if (!permission) throw new HttpError(403, 'This route is open to nobody.');
  if (permissions.includes(permission)) return;
  const needed = `This needs a token with the role ${rolesWith(permission).join(' or ')}`;
  if (role) throw new HttpError(403, `${needed}, and yours has the role ${role}.`);
  throw new HttpError(
    401,
    `${needed}. Make one with \`radioprint token create\`, and send "Authorization: Bearer TOKEN".`,
  );
}
