// Any page in the user's browser can send requests to loopback. These checks tell such requests from the user's own.
import type { FastifyRequest } from 'fastify';
import { HttpError } from './errors.js';

export const LOOPBACK = '127.0.0.1';

export const isLoopback = (host: string) => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

/** A page can point a name of its own at 127.0.0.1 (DNS rebinding), but its requests still carry that name. */
export function refuseOtherHosts({ hostname }: FastifyRequest): void {
  if (isLoopback(hostname)) return;
  throw new HttpError(403, 'This server answers to localhost only. Behind a proxy, start it with --require-token.');
}

export function refuseOtherPages({ headers, method, host }: FastifyRequest): void {
  const site = headers['sec-fetch-site'];
  const followsLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  const fromOtherSite = site !== undefined && site !== 'same-origin' && site !== 'none' && !followsLink;
  // A proxy may rewrite Host, so the browser's own word is taken where it gives one.
  const fromOtherOrigin = site !== 'same-origin' && headers.origin && URL.parse(headers.origin)?.host !== host;
  if (fromOtherSite || fromOtherOrigin) throw new HttpError(403, 'Requests from other web pages are refused.');
}

/** A proxy on this machine connects over loopback on behalf of anyone. */
export const isForwarded = ({ headers }: FastifyRequest) =>
  Boolean(headers.forwarded ?? headers['x-forwarded-for'] ?? headers['x-forwarded-host'] ?? headers['x-real-ip']);
