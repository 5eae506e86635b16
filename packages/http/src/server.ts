import type { AddressInfo } from 'node:net';
import swagger from '@fastify/swagger';
import { InputError } from '@radioprint/core';
import type { Database } from '@radioprint/store';
import { fastify, LogController, type FastifyBaseLogger } from 'fastify';
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  serializerCompiler,
  validatorCompiler,
  type ZodTypeProvider,
} from 'fastify-type-provider-zod';
import { admit, type AccessRules } from './access.js';
import { isLoopback, LOOPBACK } from './browser-checks.js';
import { sendError } from './errors.js';
import { rolesWith, type Permission } from './roles.js';
import { addSessionRoutes } from './session.js';
import { rememberTokens } from './token-memory.js';

export interface ServerOptions {
  db: Database;
  /** For the OpenAPI document. */
  title: string;
  version: string;
  /** The address that `listen` will use. Default: loopback. */
  host?: string;
  /** What needs no token while the server listens on loopback. */
  onLoopback: readonly Permission[];
  /** Asks for tokens on loopback too, as a server behind a proxy must. */
  requireToken?: boolean;
  /** Adds routes at this path that keep the token in a cookie, and accepts that cookie. */
  sessionPath?: string;
  /** In bytes, for routes that set none. Default: 1 MiB. */
  bodyLimit?: number;
  log?: FastifyBaseLogger;
}

declare module 'fastify' {
  interface FastifyInstance {
    /** The address that the access rules were made for. */
    listenHost: string;
  }
}

const REQUEST_TIMEOUT_MS = 120_000;
const SAFETY_HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
};

function bareServer({ bodyLimit, log }: ServerOptions) {
  return fastify({
    bodyLimit,
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: 2000 },
  })
    .setValidatorCompiler(validatorCompiler)
    .setSerializerCompiler(serializerCompiler)
    .withTypeProvider<ZodTypeProvider>();
}

export type Server = ReturnType<typeof bareServer>;

async function addOpenApi(server: Server, { title, version }: ServerOptions): Promise<void> {
  await server.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title, version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    },
    transform(document) {
      const { schema, url } = jsonSchemaTransform(document);
      const permission = document.route.config?.permission;
      if (!permission || permission === 'public') return { schema, url };
      return { schema: { ...schema, security: [{ token: [] }], 'x-roles': rolesWith(permission) }, url };
    },
    transformObject: jsonSchemaTransformObject,
  });
  server.get('/openapi.json', { config: { permission: 'public' }, schema: { hide: true } }, () => server.swagger());
}

/** A server with no routes of the caller's yet. Each declares `config: { permission }`. */
export async function createServer(options: ServerOptions): Promise<Server> {
  const { db, host = LOOPBACK, onLoopback, requireToken, sessionPath } = options;
  if (host.trim() === '') throw new InputError('--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.');
  const rules: AccessRules = {
    findHolder: rememberTokens(db),
    withoutToken: isLoopback(host) && !requireToken ? onLoopback : [],
    cookie: sessionPath !== undefined,
  };
  const server = bareServer(options);
  server.decorate('listenHost', host).decorateRequest('caller');
  // A form on another page can send plain text without asking the browser's leave.
  server.removeContentTypeParser('text/plain');
  server.setErrorHandler(sendError);
  server.addHook('onRequest', (request, reply) => {
    reply.headers(SAFETY_HEADERS);
    return admit(request, rules);
  });
  await addOpenApi(server, options);
  if (sessionPath !== undefined) addSessionRoutes(server, sessionPath, rules);
  return server;
}

const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: 'the port is taken. Choose another --port',
  EACCES: 'the port is reserved. Choose another --port',
  EADDRNOTAVAIL: 'this machine has no such address. Check --host',
  ENOTFOUND: 'the name is unknown. Check --host',
  EAI_AGAIN: 'the name is unknown. Check --host',
};

/** Gives the server's URL. Port 0 takes a free one. */
export async function listen(server: Server, port: number): Promise<string> {
  const host = server.listenHost;
  await server.listen({ host, port }).catch((error: NodeJS.ErrnoException) => {
    const problem = LISTEN_PROBLEMS[error.code ?? ''];
    throw problem ? new InputError(`Cannot listen on ${host}, port ${port}: ${problem}.`) : error;
  });
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.server.address() as AddressInfo).port}`;
}
