import { z } from 'zod';

export const trainingSchema = z
  .strictObject({
    epochs: z.int().min(1).max(100_000).default(100).describe('Passes over the training bursts.'),
    minSteps: z
      .int()
      .min(1)
      .max(100_000)
      .optional()
      .describe('On few bursts, more epochs are taken until there are this many steps.'),
    batch: z.int().min(1).max(16_384).default(128).describe('Bursts in each step. A partial last batch is dropped.'),
    learningRate: z
      .number()
      .positive()
      .max(1e30)
      .default(1e-4)
      .describe("Adam's learning rate; under one-cycle, its peak."),
    schedule: z
      .enum(['constant', 'one-cycle'])
      .default('constant')
      .describe("one-cycle is PyTorch's OneCycleLR with its defaults, which cycles Adam's β1 too."),
  })
  .describe('How the extractor is trained.');
export type TrainingSettings = z.infer<typeof trainingSchema>;

/** The batch, steps and epochs that the settings come to on `bursts` training bursts. */
export function trainingLength({ epochs, batch: most, minSteps = 0 }: TrainingSettings, bursts: number) {
  const batch = Math.min(most, bursts);
  const stepsPerEpoch = Math.floor(bursts / batch);
  return { batch, stepsPerEpoch, epochs: Math.max(epochs, Math.ceil(minSteps / stepsPerEpoch)) };
}

export interface StepSettings {
  readonly learningRate: number;
  readonly beta1: number;
}

const cosine = (from: number, to: number, progress: number) =>
  to + ((from - to) * (1 + Math.cos(Math.PI * progress))) / 2;

/** For `step` (from 0) of `steps`. */
export function scheduled(
  { schedule, learningRate: peak }: TrainingSettings,
  step: number,
  steps: number,
): StepSettings {
  if (schedule === 'constant') return { learningRate: peak, beta1: 0.9 };
  // Smith and Topin 2019: up from a 25th of the peak for 30% of the steps, then down to a 10,000th of the start.
  const top = 0.3 * steps - 1;
  if (step <= top) return { learningRate: cosine(peak / 25, peak, step / top), beta1: cosine(0.95, 0.85, step / top) };
  const progress = (step - top) / (steps - 1 - top);
  return { learningRate: cosine(peak, peak / 25e4, progress), beta1: cosine(0.85, 0.95, progress) };
}
