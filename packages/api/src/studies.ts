import { z } from 'zod';
import { maybeNumber, moment, settings } from './common.js';

export const studyStatus = z.object({
  label: z.string().describe('NAME@REVISION, which always means this grid.'),
  name: z.string(),
  revision: z.int(),
  state: z.enum(['running', 'paused', 'cancelled', 'finished', 'finished with failures']),
  simulated: z.boolean(),
  imported: z.boolean().describe('Its results came in an archive, and were not computed here.'),
  priority: z.int(),
  submittedAt: moment,
  axes: z.array(z.string()),
  repeats: z.int(),
  runs: z.object({ planned: z.int(), succeeded: z.int(), diverged: z.int(), failed: z.int() }),
  runningTasks: z.int(),
  secondsLeft: maybeNumber.describe('An estimate. Null unless the study is running, and workers serve all of it.'),
  unserved: z.array(z.string()).describe('The queues in which its tasks wait with no worker to take them.'),
  failures: z
    .array(z.object({ status: z.string(), reason: z.string(), runs: z.int() }))
    .describe('The commonest reasons why runs have no result.'),
});
export type StudyStatus = z.output<typeof studyStatus>;

export const studyOutline = z.object({
  description: z.string().nullable(),
  metrics: z.array(z.string()),
  headlineMetrics: z.array(z.string()).describe('Those that a table has by default.'),
  definition: settings.describe('The study file. Paths are cut down to file names.'),
  axes: z.array(
    z.object({
      path: z.string(),
      count: z.int().describe('Of its values. Only the first 200 are listed.'),
      values: z.array(z.object({ text: z.string().describe('As `where` takes it.'), label: z.string() })),
    }),
  ),
});
export type StudyOutline = z.output<typeof studyOutline>;

export const workers = z.object({
  onDemand: z.boolean().describe('The server starts a worker of its own for studies that no other serves.'),
  items: z.array(
    z.object({
      host: z.string(),
      pid: z.int(),
      devices: z.array(z.string()),
      slots: z.int(),
      busy: z.int(),
      queues: z.array(z.string()),
      pausedBecause: z.string().nullable(),
    }),
  ),
});

export const studySource = z.strictObject({
  text: z.string().describe('A study file, as YAML or JSON. Its datasets are imported or simulated, never paths.'),
  set: z.array(z.string().max(10_000)).max(100).default([]).describe('Changes, as `--set` takes them.'),
});
export type StudySource = z.output<typeof studySource>;

export const plan = z.object({
  study: z.string(),
  simulated: z.boolean(),
  axes: z.array(z.string()),
  cells: z.int(),
  repeats: z.int(),
  runs: z.int(),
  trainings: z.int(),
  cached: z.object({ runs: z.int(), trainings: z.int() }),
  slots: z.int(),
  estimatedSeconds: z.number(),
  estimatedBytes: z.number(),
  datasets: z.array(z.object({ bursts: z.int(), shape: z.array(z.int()).readonly(), transmitters: z.int() })),
  revision: z.int().describe('What it would be stored as.'),
  isStored: z.boolean().describe('This very grid has been submitted under this name before.'),
});
export type Plan = z.output<typeof plan>;
