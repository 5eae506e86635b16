import { z } from 'zod';
import { maybeNumber, moment } from './common.js';

export const datasetEntry = z.object({
  hash: z.string(),
  title: z.string(),
  origin: z.enum(['imported', 'simulated', 'file']).describe('Only an imported one can be named in a study.'),
  bytes: z.number(),
  storedAt: moment,
  bursts: z.int().nullable().describe('Listed for an imported dataset only, as is the next.'),
  transmitters: z.int().nullable(),
});
export type DatasetEntry = z.output<typeof datasetEntry>;

const counts = z.array(z.object({ name: z.string(), bursts: z.int() }));

export const dataset = datasetEntry.extend({
  bursts: z.int(),
  transmitters: z.int(),
  shape: z.array(z.int()).readonly(),
  meanPower: maybeNumber,
  columns: z.array(z.object({ name: z.string(), count: z.int(), values: counts.describe('The first 50.') })),
  warnings: z.array(z.string()),
});

export const transmitter = counts.element;

const series = z.array(z.number());

export const preview = z.object({
  transmitter: z.string(),
  bursts: z.int().describe('How many it has.'),
  signal: z
    .object({
      trace: series.describe('I and Q in turn, of the first samples of the chosen burst.'),
      constellation: series.describe('I and Q in turn, from the chosen burst and those after it.'),
      spectrumDb: series.describe('Their mean power, from -0.5 cycles a sample upward.'),
      pooled: z.int().describe('How many bursts those two are from.'),
    })
    .nullable(),
  planes: z
    .array(z.object({ rows: z.int(), cols: z.int(), values: series }))
    .describe('In place of `signal`, where a burst is a tensor.'),
});
export type Preview = z.output<typeof preview>;
