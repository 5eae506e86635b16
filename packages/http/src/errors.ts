import { STATUS_CODES } from 'node:http';
import { InputError } from '@radioprint/core';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

const MESSAGE_CHARACTERS = 1000;

/** An answer other than success, whose message the caller may see. */
export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

export const errorSchema = z.object({ statusCode: z.int(), error: z.string(), message: z.string() });

function explain(error: FastifyError, request: FastifyRequest): [number, string] {
  if (error instanceof InputError) return [400, error.message];
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    return [413, `The request's body is over the limit of ${request.routeOptions.bodyLimit} bytes.`];
  }
  const { statusCode = 500 } = error;
  if (error instanceof HttpError || (statusCode >= 400 && statusCode < 500)) return [statusCode, error.message];
  // Its message may hold a path, a query or an address.
  request.log.error({ err: error }, `${request.method} ${request.routeOptions.url} failed.`);
  return [500, "The server could not answer. The server's log says why."];
}

export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const [statusCode, message] = explain(error, request);
  if (statusCode === 401) reply.header('www-authenticate', 'Bearer');
  // A route may have set these for the download that it was about to send.
  reply.removeHeader('content-disposition').header('cache-control', 'no-store').type('application/json');
  reply
    .code(statusCode)
    .send({ statusCode, error: STATUS_CODES[statusCode], message: message.slice(0, MESSAGE_CHARACTERS) });
}
