import { z } from 'zod';
import { build, type Registry } from '../registry.js';
import { aam, aamSchema } from './aam.js';
import { asoftmax, asoftmaxSchema } from './asoftmax.js';
import { cosface, cosfaceSchema } from './cosface.js';
import type { Loss } from './loss.js';
import { softmax, softmaxSchema } from './softmax.js';
import { subcenter, subcenterSchema } from './subcenter.js';

export const lossSchema = z
  .discriminatedUnion('kind', [softmaxSchema, asoftmaxSchema, aamSchema, cosfaceSchema, subcenterSchema])
  .describe('The closed-set head and its loss.');
export type LossSettings = z.infer<typeof lossSchema>;

const LOSSES: Registry<LossSettings, Loss> = { softmax, asoftmax, aam, cosface, subcenter };

export const lossFor = (settings: LossSettings): Loss => build(LOSSES, settings);
