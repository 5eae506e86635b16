import { z } from 'zod';
import { build, type Registry } from '../registry.js';
import { aam, aamSchema } from './aam.js';
import { asoftmax, asoftmaxSchema } from './asoftmax.js';
import { dclass, dclassSchema, disc, discSchema, ova, ovaSchema } from './blocks.js';
import { cosface, cosfaceSchema } from './cosface.js';
import type { Loss } from './loss.js';
import { softmax, softmaxSchema } from './softmax.js';
import { subcenter, subcenterSchema } from './subcenter.js';

export const lossSchema = z
  .discriminatedUnion('kind', [
    softmaxSchema,
    asoftmaxSchema,
    aamSchema,
    cosfaceSchema,
    subcenterSchema,
    discSchema,
    dclassSchema,
    ovaSchema,
  ])
  .describe('The head and its loss.');
export type LossSettings = z.infer<typeof lossSchema>;

const LOSSES: Registry<LossSettings, Loss> = { softmax, asoftmax, aam, cosface, subcenter, disc, dclass, ova };

export const lossFor = (settings: LossSettings): Loss => build(LOSSES, settings);

/** Whether its training takes known outliers, under the label that follows the last class. */
export const learnsOutliers = (settings: LossSettings): boolean => lossFor(settings).withOutliers !== undefined;
