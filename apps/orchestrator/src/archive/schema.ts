// The records of an archive, which is someone else's file. Settings stay open, as a later release may have new ones.
import type { StudyRecord } from '@radioprint/store';
import { nameSchema } from '@radioprint/study';
import { z } from 'zod';

const hash = z.string().regex(/^[0-9a-f]{64}$/);
/** That of an imported split goes on after its hash. */
const splitKey = z.string().regex(/^[0-9a-f]{64}(-[0-9a-f]{16})?$/);
const count = z.int32().min(0);
const word = z.string().regex(/^[a-z][\w.]{0,99}$/i);
const names = z.array(z.string());
const tree = z.record(z.string(), z.unknown());
const real = z.union([z.number(), z.enum(['NaN', 'Infinity', '-Infinity'])]);
const reason = z.string().nullable();

const task = z
  .object({
    type: z.literal('task'),
    key: hash,
    kind: z.enum(['train', 'evaluate', 'embed']),
    status: z.enum(['waiting', 'ready', 'queued', 'running', 'succeeded', 'diverged', 'failed']),
    spec: z.looseObject({ repeat: count, recipe: z.looseObject({ network: tree }) }),
    datasetHash: hash,
    inputKey: hash.nullable(),
    reason,
    warnings: names,
    confusion: z.array(z.array(count)).nullable(),
    // A role becomes part of a file's name.
    artifacts: z.record(z.string().regex(/^[a-z]{1,40}$/), hash),
    metrics: z.array(z.object({ name: word, value: real.nullable(), reason })).max(500),
    epochs: z.array(z.object({ epoch: count, loss: real, accuracy: real, learningRate: real })),
    attempt: z
      .object({
        host: z.string(),
        codeVersion: z.string(),
        hardware: tree.nullable(),
        startedAt: z.iso.datetime(),
        finishedAt: z.iso.datetime(),
        computeSeconds: z.number().nullable(),
        resumed: z.boolean(),
      })
      .nullable(),
  })
  .refine(
    ({ status, metrics, attempt }) =>
      status === 'succeeded' || (metrics.length === 0 && (status === 'diverged' || !attempt)),
    'a task without a result has no metrics or provenance',
  );

export const recordSchema: z.ZodType<StudyRecord> = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('study'),
    name: nameSchema,
    revision: count.min(1).max(1e6),
    definition: tree,
    axes: z.array(word).max(1000),
    repeats: count.min(1),
    simulated: z.boolean(),
  }),
  z.object({ type: z.literal('cell'), position: count, axisValues: tree, settings: z.looseObject({ dataset: tree }) }),
  z.object({
    type: z.literal('split'),
    key: splitKey,
    authorized: names,
    unknown: names,
    knownOutliers: names,
    validationUnknowns: names,
    added: names,
    revoked: names,
  }),
  z.object({ type: z.enum(['artifact', 'dataset']), hash, bytes: z.int().min(0) }),
  z.object({ type: z.literal('chunk'), data: z.string().min(1) }),
  task,
  z.object({ type: z.literal('run'), cellPosition: count, repeat: count, taskKey: hash, splitKey }),
]);
