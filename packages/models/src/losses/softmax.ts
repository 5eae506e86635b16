import { z } from 'zod';
import { dense } from '../layers/basic.js';
import type { Loss } from './loss.js';

export const softmaxSchema = z.strictObject({ kind: z.literal('softmax') }).describe('Cross-entropy on a dense layer.');

export const softmax = (): Loss => ({ head: (classes) => dense('head', classes), yieldsToOva: true });
