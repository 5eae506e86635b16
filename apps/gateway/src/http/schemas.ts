import { EVENT_KINDS } from '@radioprint/store';
import { z } from 'zod';
import { LEAST_TO_ENROL } from '../bursts.js';
import { REASONS } from '../deciding/verdict.js';

export const MOST_IN_BATCH = 1024;
export const MOST_TO_ENROL = 10_000;

/** Any that a dataset may hold, and Postgres can store. */
export const nameSchema = z
  .string()
  .min(1)
  .max(1000)
  .refine((name) => name.isWellFormed() && !name.includes('\0'), 'a name is text without NUL');

/** It must survive as a segment of a URL's path, or it could never be revoked. */
const newNameSchema = nameSchema
  .max(100)
  .refine(
    (name) => name === name.trim() && !/\p{Cc}|^\.\.?$/u.test(name),
    'a name has no control character, has no space at either end, and is not . or ..',
  );

/** Checked against the model's shape afterwards, which is far quicker than a schema. */
const burst = z.unknown().meta({
  description:
    'One burst as received, before any normalisation: numbers nested as `shape` of /status, ' +
    'or the same in one flat array, or base64 of little-endian float32.',
  anyOf: [
    { type: 'array', items: {} },
    { type: 'string', contentEncoding: 'base64' },
  ],
});
const claim = nameSchema.nullish().describe('Who the burst says it is from. Any other identity is a rejection.');

export const singleSchema = z.strictObject({ burst, claim });

export const batchSchema = z
  .strictObject({ bursts: z.array(burst).min(1).max(MOST_IN_BATCH), claims: z.array(claim).optional() })
  .refine(({ bursts, claims = bursts }) => claims.length === bursts.length, {
    path: ['claims'],
    error: 'give one claim, or null, for each burst',
  });

export const enrolmentSchema = z.strictObject({
  name: newNameSchema,
  bursts: z.array(burst).min(LEAST_TO_ENROL).max(MOST_TO_ENROL),
  replace: z
    .boolean()
    .default(false)
    .describe('Replace the bursts of an authorized or revoked name, and authorize it.'),
  force: z
    .boolean()
    .default(false)
    .describe(
      "Enrol even though the bursts look like a revoked transmitter's, or unlike the revoked one that they replace.",
    ),
});

const model = z.enum(['network', 'lsh']);

export const verdictSchema = z.object({
  accepted: z.boolean(),
  identity: z.string().nullable().describe('Null unless accepted.'),
  nearest: z.string().nullable().describe('The best guess, rejection aside.'),
  reason: z.enum(REASONS).nullable().describe('Why it was rejected.'),
  score: z.number().describe("Larger for a stranger: the run's detector's score, or under LSH a distance."),
  model: model.describe('Which decided.'),
  version: z.int().describe("The network's, whose features LSH uses too."),
});

export const transmitterSchema = z.object({
  name: z.string(),
  state: z.enum(['authorized', 'revoked']),
  model: model.describe('Which recognises it.'),
  bursts: z.int(),
  since: z.iso.datetime(),
});

const scorecard = z.object({
  genuine: z.number(),
  strangers: z.number().nullable(),
  revoked: z.int(),
  byTransmitter: z.array(z.object({ name: z.string(), genuine: z.number() })),
});

const networkSchema = z.object({
  version: z.int(),
  run: z.string().nullable(),
  validation: z.object({ candidate: scorecard, serving: scorecard }).nullable(),
});

export const retrainingSchema = networkSchema.extend({
  state: z.enum(['due', 'waiting', 'training', 'validating', 'failed', 'rejected']),
  reason: z.string().nullable().describe('Why it waits, or why it or the last one came to nothing.'),
  progress: z.number(),
});

export const changedSchema = transmitterSchema.extend({ warnings: z.array(z.string()) });

export const enrolledSchema = changedSchema.extend({
  heldOutAccepted: z.number().describe('The share of its held-out bursts that is now accepted as it.'),
});

export const statusSchema = z.object({
  name: z.string(),
  shape: z.array(z.int()).describe('Of one burst.'),
  authorized: z.int(),
  byLsh: z.int().describe('Those of the authorized that the network has not been trained on.'),
  revoked: z.int(),
  network: networkSchema,
  retraining: retrainingSchema.nullable(),
});

export const auditQuerySchema = z.strictObject({
  kind: z.enum(EVENT_KINDS).optional().describe('By default, all but decisions.'),
  transmitter: nameSchema.optional(),
  before: z.coerce.number().int().min(0).optional().describe("An event's id, for the next page."),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

export const eventSchema = z.object({
  id: z.int(),
  at: z.date(),
  kind: z.enum(EVENT_KINDS),
  actor: z.string().nullable().describe("The token's name."),
  transmitter: z.string().nullable(),
  details: z.unknown(),
});
