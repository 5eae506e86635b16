import { z } from 'zod';

export const openMaxSettings = z.strictObject({
  variant: z
    .enum(['paper', 'reference'])
    .default('paper')
    .describe("paper follows the text of Huang et al. (2022); reference follows the authors' published code."),
  tail: z
    .union([z.literal('adaptive'), z.int().min(2).max(1_000_000)], {
      error: 'Expected "adaptive" or a whole number of bursts, 2 or more',
    })
    .default('adaptive')
    .describe('How many of the largest distances each Weibull fit takes: searched for each class, or one number.'),
  translation: z
    .number()
    .min(1e-6)
    .max(1e6)
    .default(1)
    .describe("The tail is shifted to start here before the fit. libMR's Python package uses 1, its C++ class 10000."),
  alpha: z.int().min(1).max(10_000).default(1).describe('How many of the most likely classes are revised.'),
});

export type OpenMaxSettings = z.output<typeof openMaxSettings>;
