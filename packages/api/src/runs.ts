import { z } from 'zod';
import { maybeNumber, metric, moment, settings, taskStatus } from './common.js';

const names = z.array(z.string());

const attempt = z.object({
  task: z.enum(['training', 'evaluation']),
  outcome: z.string().nullable().describe('Null while it runs.'),
  reason: z.string().nullable(),
  host: z.string(),
  codeVersion: z.string(),
  hardware: z.record(z.string(), z.string()),
  startedAt: moment,
  computeSeconds: maybeNumber,
  resumed: z.boolean(),
});

export const run = z.object({
  id: z.string(),
  status: taskStatus,
  reason: z.string().nullable(),
  warnings: names,
  simulated: z.boolean(),
  imported: z.boolean(),
  repeat: z.int(),
  cells: z.array(z.object({ study: z.string(), position: z.int(), settings })).describe('Studies share runs.'),
  settings: settings.describe('All that the result depends on, besides the dataset and the repeat.'),
  dataset: z.object({
    hash: z.string(),
    title: z.string(),
    isStored: z.boolean().describe('An archive may leave it out.'),
  }),
  roles: z.object({
    authorized: names,
    unknown: names,
    knownOutliers: names,
    validationUnknowns: names,
    added: names,
    revoked: names,
  }),
  metrics: z.array(metric.extend({ value: maybeNumber, reason: z.string().nullable() })),
  confusion: z.array(z.array(z.number())).nullable().describe('Truth by decision, with unknown last in both.'),
  epochs: z.array(z.object({ epoch: z.int(), loss: z.number(), accuracy: z.number() })),
  attempts: z.array(attempt),
  artifacts: z.array(z.object({ role: z.string(), file: z.string(), hash: z.string(), bytes: z.number() })),
});
export type Run = z.output<typeof run>;

const rates = z.object({
  falseAccept: z.number().describe('The share of unknown bursts accepted.'),
  trueAccept: z.number().describe('The share of authorized bursts accepted.'),
  correctAccept: maybeNumber.describe('And rightly named. Null for a method that names no transmitter.'),
});

export const scores = z.object({
  bursts: z.object({ authorized: z.int(), unknown: z.int() }),
  scale: z
    .object({ type: z.enum(['linear', 'log', 'symlog']), constant: z.number().optional() })
    .describe('The Vega scale on which the bins and stops are evenly spaced.'),
  bins: z
    .array(z.object({ from: z.number(), to: z.number(), authorized: z.number(), unknown: z.number() }))
    .describe('Shares of each group. The first and last bins also hold the scores beyond them.'),
  stops: z.array(rates.extend({ threshold: z.number() })).describe('Exact, for accepting scores up to `threshold`.'),
  decided: rates.describe("By the detector's own decisions."),
  curve: z.array(rates).describe('ROC and OSCR. Empty with no unknown bursts.'),
});
export type Scores = z.output<typeof scores>;

export const impostors = z.object({
  unknown: z.int().describe('How many unknown transmitters were tested.'),
  accepted: z.int().describe('How many of them had a burst accepted.'),
  passesAs: names.describe('The authorized transmitters that were imitated most. Empty if the method names none.'),
  rows: z
    .array(z.object({ name: z.string(), bursts: z.int(), accepted: z.int(), counts: z.array(z.int()) }))
    .describe('The unknown transmitters that were accepted most, with a count for each of `passesAs`.'),
});
export type Impostors = z.output<typeof impostors>;

export const embedding = z.object({
  points: z.array(z.number()).describe('x and y of each burst in turn.'),
  truth: z.array(z.int()).describe('Positions in the authorized set. Its size means unknown.'),
  decisions: z.array(z.int()).nullable().describe('Null for a method that names no transmitter.'),
});
