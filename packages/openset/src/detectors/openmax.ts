import { rowOf } from '@radioprint/core';
import { z } from 'zod';
import { falseRejectRate } from '../calibration/settings.js';
import { fitOpenMax, type OpenMaxModel } from '../openmax/fit.js';
import { predictOpenMax } from '../openmax/predict.js';
import { openMaxSettings } from '../openmax/settings.js';
import { argmax } from '../vectors.js';
import type { Detector, Embeddings } from './detector.js';

const schema = z
  .strictObject({ kind: z.literal('openmax'), ...openMaxSettings.shape, falseRejectRate })
  .describe("Class-wise OpenMAX: a Weibull model of the largest distances to each class's centre.");

/** The authors' code measures a softmax network by its logits; the paper's text always uses the features. */
const vectorsOf = ({ features, logits }: Embeddings, variant: string, scale: number | null) =>
  variant === 'reference' && scale === null ? logits : features;

const detector: Detector<z.output<typeof schema>, OpenMaxModel & { readonly kind: 'openmax' }> = {
  fit({ kind, variant, tail, translation, alpha }, train, labels, { classes, angularScale: scale }) {
    const predicted = labels.map((_, row) => argmax(rowOf(train.logits, row)));
    const vectors = vectorsOf(train, variant, scale ?? null);
    return { kind, ...fitOpenMax(vectors, labels, { variant, tail, translation, alpha, scale, predicted, classes }) };
  },
  detect: (model, test) => predictOpenMax(model, vectorsOf(test, model.variant, model.scale), test.logits),
  // The score is proportional to κ, which differs by orders of magnitude between the short tails of small classes.
  alignment: () => 'shift-and-scale',
};

export const openmax = { schema, ...detector };
