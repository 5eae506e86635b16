import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { badToken, callerWith, COOKIE, type AccessRules, type Caller } from './access.js';
import { PERMISSIONS } from './roles.js';
import type { Server } from './server.js';

const MONTH_SECONDS = 30 * 24 * 3600;

const callerSchema = z.object({
  name: z.string().nullable(),
  role: z.string().nullable(),
  permissions: z.array(z.enum(PERMISSIONS)).readonly(),
}) satisfies z.ZodType<Omit<Caller, 'role'>>;

function cookieFor({ headers }: FastifyRequest, value: string, seconds: number): string {
  const secure = headers.origin?.startsWith('https:') ? '; Secure' : '';
  return `${COOKIE}=${value}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${secure}`;
}

/** A browser trades its token for a cookie, which scripts cannot read and which download links carry. */
export function addSessionRoutes(server: Server, path: string, rules: AccessRules): void {
  const config = { permission: 'public' } as const;
  const response = { 200: callerSchema };
  server.get(path, { config, schema: { summary: 'Who the caller is, and may do', response } }, (request, reply) => {
    reply.header('cache-control', 'no-store');
    return request.caller;
  });

  const body = z.object({ token: z.string().trim().max(200) });
  server.post(path, { config, schema: { summary: 'Sign in with a token', body, response } }, async (request, reply) => {
    const caller = await callerWith(request.body.token, rules, true);
    if (!caller) throw badToken();
    reply.header('set-cookie', cookieFor(request, request.body.token, MONTH_SECONDS));
    return caller;
  });

  server.delete(path, { config, schema: { summary: 'Sign out' } }, (request, reply) =>
    reply
      .header('set-cookie', cookieFor(request, '', 0))
      .code(204)
      .send(),
  );
}
