import { z } from 'zod';
import { interval, maybeNumber, metric, pageOf, position, repeated, settings, taskStatus, text } from './common.js';

export const selection = z.object({
  metrics: text.optional().describe('Names separated by commas, or `all`. By default, the headline metrics.'),
  where: repeated('AXIS=VALUE keeps those cells. Values of one axis add up.'),
});
export type Selection = z.output<typeof selection>;

export const arrangement = selection.extend({
  rows: text.optional().describe('Axes separated by commas, outermost first. `metric` counts as one.'),
  columns: text.optional().describe('As `rows`. By default, the metrics.'),
  error: z.enum(['std', 'ci95']).default('std').describe('The spread that follows each mean.'),
});

export const ordering = {
  sort: position.optional().describe('Puts first the rows whose mean in this column is best. Columns count from 0.'),
};

export const baseline = selection.extend({
  baseline: repeated('AXIS=VALUE names the cells to compare with.'),
  baselineStudy: text.optional().describe('Where the baseline is, if not in the study itself.'),
});

export const format = z.enum(['latex', 'markdown', 'csv', 'json']);
export type Format = z.output<typeof format>;

const summary = z.object({
  n: z.int(),
  mean: maybeNumber,
  std: maybeNumber,
  ci95: interval,
  reason: z.string().optional().describe('Why a field is null.'),
});

export const cells = pageOf(
  z.object({ position: z.int(), settings, planned: z.int(), n: z.int(), metrics: z.record(z.string(), summary) }),
).extend({ metrics: z.array(metric) });

const entry = summary.extend({
  cell: z.int().describe("The cell's position in the grid."),
  planned: z.int(),
  text: z.string().describe('As `report` prints it.'),
  best: z.boolean().describe('No cell on the same splits is better.'),
  sign: z.string().describe('Marks a cell that accepts or rejects everything. `legend` explains it.'),
});

export const table = pageOf(z.object({ labels: z.array(z.string()), entries: z.array(entry.nullable()) })).extend({
  rowAxes: z.array(z.string()),
  columnAxes: z.array(z.string()),
  columns: z.array(z.array(z.string())),
  metrics: z.array(z.string()),
  legend: z.array(z.string()),
  caveats: z.array(z.string()),
});

export const comparison = pageOf(
  z.object({
    settings,
    baseline: settings,
    metric: z.string(),
    planned: z.int(),
    n: z.int().describe('Pairs of runs.'),
    mean: maybeNumber,
    baselineMean: maybeNumber,
    difference: maybeNumber,
    ci95: interval,
    tP: maybeNumber,
    wilcoxonP: maybeNumber,
    tHolmP: maybeNumber,
    wilcoxonHolmP: maybeNumber,
  }),
).extend({ metrics: z.array(metric), notes: z.array(z.string()) });

export const runs = pageOf(
  z.object({
    id: z.string(),
    cell: z.int(),
    settings,
    repeat: z.int(),
    status: taskStatus,
    reason: z.string().nullable(),
    authorized: z.array(z.string()),
    metrics: z.record(z.string(), maybeNumber),
  }),
).extend({ metrics: z.array(metric) });
