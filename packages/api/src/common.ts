import { z } from 'zod';

/** Text from an address. Postgres can hold no NUL. */
export const text = z
  .string()
  .max(2000)
  .refine((value) => !value.includes('\0'), 'Text cannot hold a NUL.');

/** A query parameter that may be given several times. */
export const repeated = (description: string) =>
  z
    .union([text.transform((one) => [one]), z.array(text).max(500)])
    .default([])
    .describe(description);

export const position = z.coerce.number<number>().int().min(0).max(2e9);

export const paging = (usual: number, most: number) => ({
  offset: position.default(0).describe('How many items to skip.'),
  limit: position.min(1).max(most).default(usual).describe('The most items to give.'),
});

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ total: z.int().describe('Over all pages.'), offset: z.int(), items: z.array(item) });

export const moment = z.iso.datetime();
export const maybeNumber = z.number().nullable();
export const interval = z.tuple([z.number(), z.number()]).nullable();
export const settings = z.record(z.string(), z.unknown()).describe('Values by path, such as loss.kind.');
export const taskStatus = z.enum(['waiting', 'ready', 'queued', 'running', 'succeeded', 'diverged', 'failed']);

export const metric = z.object({
  name: z.string(),
  isTime: z.boolean().describe('Any other metric is a share from 0 to 1.'),
  lowerIsBetter: z.boolean(),
});
export type Metric = z.output<typeof metric>;
