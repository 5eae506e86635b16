import { z } from 'zod';

const name = z.coerce.string<string | number>().min(1).max(1000);
const names = z
  .array(z.union([z.string(), z.number()]).pipe(name))
  .min(1)
  .max(100_000);
const named = z.strictObject({ names });
const countOrNames = z.union([z.int().min(0), named], { error: 'expected a count, or { names: [...] }' });

export const splitSchema = z.strictObject({
  transmitters: names.optional().describe('Use only these transmitters. By default, all.'),
  authorized: z
    .union([z.int().min(2, 'a network needs at least 2 authorized transmitters'), z.literal('all'), named], {
      error: 'expected a count of 2 or more, "all", or { names: [...] }',
    })
    .optional()
    .describe('How many transmitters each repeat draws as authorized, or which.'),
  leaveOut: z
    .union([z.string(), z.number()])
    .pipe(name)
    .optional()
    .describe('The one unknown transmitter, or "each" for all in turn. The others are authorized.'),
  unknown: countOrNames.optional().describe('The unknown transmitters of the test. By default, all that are left.'),
  knownOutliers: countOrNames.optional().describe('Transmitters that training sees as examples to reject.'),
  validationUnknowns: countOrNames.optional().describe('Unknown transmitters for the validation metrics.'),
  added: countOrNames.optional().describe('Transmitters that are authorized only after the training.'),
  revoked: countOrNames.optional().describe('Authorized transmitters that lose their place after the training.'),
  by: z.string().min(1).default('random').describe('What divides training from test: random, order, or a column.'),
  train: z
    .number()
    .gt(0)
    .lt(1)
    .default(0.6)
    .describe("The training side's share of bursts, or of the column's values."),
  trainOn: names.optional().describe("The column's values to train on."),
  testOn: names.optional().describe("The column's values to test on."),
  validation: z
    .number()
    .min(0)
    .lt(1)
    .optional()
    .describe('The share of the training side that is held out. By default none, or what a calibrated detector needs.'),
});

export type SplitSettings = z.output<typeof splitSchema>;
