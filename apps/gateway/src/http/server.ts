import { InputError } from '@radioprint/core';
import { createServer, errorSchema, HttpError, type Server, type ServerOptions } from '@radioprint/http';
import { readEvents } from '@radioprint/store';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { reportEnrolment, warnOfLookalikes } from '../advice.js';
import type { Gateway } from '../gateway.js';
import { classesOf } from '../retraining/study.js';
import { describeGateway, describeRetraining, describeTransmitter } from '../status.js';
import { readSentBursts } from './read-bursts.js';
import * as schemas from './schemas.js';

const MIB = 2 ** 20;
const answers = <Schema extends z.ZodType>(schema: Schema) => ({ 200: schema, '4xx': errorSchema });
const inBursts = (i: number) => `bursts[${i}]`;

/** The schema would first look at every item of an overlong list. */
const limitLists = (most: number) => (request: FastifyRequest, _reply: unknown, done: (error?: Error) => void) => {
  const { bursts, claims } = (request.body ?? {}) as Record<string, unknown>;
  const isOverlong = [bursts, claims].some((list) => Array.isArray(list) && list.length > most);
  done(isOverlong ? new InputError(`Send at most ${most} bursts in one request.`) : undefined);
};

function addDecisionRoutes(server: Server, gateway: Gateway): void {
  const config = { permission: 'authenticate' } as const;
  server.post(
    '/authenticate',
    {
      config,
      bodyLimit: 4 * MIB,
      schema: { summary: 'Decide on one burst', body: schemas.singleSchema, response: answers(schemas.verdictSchema) },
    },
    async ({ body: { burst, claim }, caller }) => {
      const bursts = readSentBursts([burst], gateway.shape, () => 'burst');
      return (await gateway.authenticate(bursts, [claim], caller.name))[0];
    },
  );
  server.post(
    '/authenticate/batch',
    {
      config,
      bodyLimit: 16 * MIB,
      preValidation: limitLists(schemas.MOST_IN_BATCH),
      schema: {
        summary: 'Decide on each of several bursts',
        body: schemas.batchSchema,
        response: answers(z.object({ verdicts: z.array(schemas.verdictSchema) })),
      },
    },
    async ({ body: { bursts, claims = [] }, caller }) => ({
      verdicts: await gateway.authenticate(readSentBursts(bursts, gateway.shape, inBursts), claims, caller.name),
    }),
  );
}

function addTransmitterRoutes(server: Server, gateway: Gateway): void {
  const listed = async () => classesOf(await gateway.roster()).map((row) => describeTransmitter(gateway, row));
  async function described(name: string) {
    const transmitter = (await listed()).find((row) => row.name === name);
    if (transmitter) return transmitter;
    throw new HttpError(404, `No transmitter is enrolled as "${name}".`);
  }
  const response = answers(z.object({ transmitters: z.array(schemas.transmitterSchema) }));
  server.get(
    '/transmitters',
    { config: { permission: 'inspect' }, schema: { summary: 'List the authorized and the revoked', response } },
    async () => ({ transmitters: await listed() }),
  );
  server.post(
    '/transmitters',
    {
      config: { permission: 'manage' },
      bodyLimit: 64 * MIB,
      preValidation: limitLists(schemas.MOST_TO_ENROL),
      schema: {
        summary: 'Enrol a transmitter from sample bursts',
        body: schemas.enrolmentSchema,
        response: { 201: schemas.enrolledSchema, '4xx': errorSchema },
      },
    },
    async ({ body, caller }, reply) => {
      const bursts = readSentBursts(body.bursts, gateway.shape, inBursts);
      const verdicts = await gateway.enrol({ ...body, bursts }, caller.name);
      reply.code(201);
      return { ...(await described(body.name)), ...(await reportEnrolment(gateway, body.name, verdicts)) };
    },
  );
  server.delete(
    '/transmitters/:name',
    {
      config: { permission: 'manage' },
      schema: {
        summary: 'Revoke a transmitter. Doing so again changes nothing',
        params: z.object({ name: schemas.nameSchema }),
        response: answers(schemas.changedSchema),
      },
    },
    async ({ params: { name }, caller }) => {
      await gateway.revoke(name, caller.name);
      return { ...(await described(name)), warnings: warnOfLookalikes(await gateway.guardCosts()) };
    },
  );
}

function addUpkeepRoutes(server: Server, gateway: Gateway): void {
  const config = { permission: 'inspect' } as const;
  server.get(
    '/health',
    { config: { permission: 'public' }, schema: { summary: '200 while it can decide' } },
    async () => {
      await gateway.roster();
      return { ok: true };
    },
  );
  server.get(
    '/status',
    { config, schema: { summary: 'The network and its retraining', response: answers(schemas.statusSchema) } },
    () => describeGateway(gateway),
  );
  server.post(
    '/retraining',
    {
      config: { permission: 'manage' },
      schema: { summary: 'Begin a retraining now', response: answers(schemas.retrainingSchema.nullable()) },
    },
    async ({ caller }) => {
      await gateway.retrain(caller.name);
      return describeRetraining(gateway, await gateway.roster());
    },
  );
  const response = answers(z.object({ events: z.array(schemas.eventSchema) }));
  server.get(
    '/audit',
    { config, schema: { summary: 'The audit log, newest first', querystring: schemas.auditQuerySchema, response } },
    async ({ query }) => ({ events: await readEvents(gateway.db, gateway.name, query) }),
  );
}

export async function createGatewayServer(
  gateway: Gateway,
  options: Pick<ServerOptions, 'version' | 'host' | 'requireToken' | 'log'>,
): Promise<Server> {
  const onLoopback = ['authenticate', 'inspect'] as const;
  const server = await createServer({ ...options, db: gateway.db, title: 'radioprint gateway', onLoopback });
  for (const add of [addDecisionRoutes, addTransmitterRoutes, addUpkeepRoutes]) add(server, gateway);
  return server;
}
