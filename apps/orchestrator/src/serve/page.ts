import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import { HttpError, type Server } from '@radioprint/http';

const DASHBOARD = new URL('../dashboard/', import.meta.url);

/** Nothing inline, nothing evaluated, and nothing from another server. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
].join('; ');

/** The page holds no data, so it is public: it is also where a visitor signs in. */
export async function addPage(server: Server): Promise<void> {
  const page = await readFile(new URL('index.html', DASHBOARD));
  server.addHook('onSend', async (_request, reply) => void reply.header('content-security-policy', POLICY));
  await server.register(async (scope) => {
    scope.addHook('onRoute', (route) => void (route.config = { ...route.config, permission: 'public' }));
    // Their names hold a hash of their content.
    const caching = { immutable: true, maxAge: '1y', preCompressed: true };
    await scope.register(files, { root: fileURLToPath(new URL('assets', DASHBOARD)), prefix: '/assets/', ...caching });
  });
  // The page does its own routing.
  server.setNotFoundHandler(({ method, url, headers }, reply) => {
    if (!['GET', 'HEAD'].includes(method) || /^\/(api|assets)\b/.test(url)) {
      throw new HttpError(404, 'There is no such route. /openapi.json lists them.');
    }
    // A large study's table is read, with this caller's own rights, while the browser loads the page that asks for it.
    const [, study, search = ''] = /^\/studies\/([^/?]+)(\?.*)?$/.exec(url) ?? [];
    if (study) server.inject({ url: `/api/studies/${study}/table${search}`, headers }).catch(() => undefined);
    return reply.code(200).type('text/html; charset=utf-8').header('cache-control', 'no-cache').send(page);
  });
}
