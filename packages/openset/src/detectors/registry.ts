import { InputError, rowOf } from '@radioprint/core';
import { z } from 'zod';
import { checkLabels, checkShape, WORST_SCORE, type Detections } from '../detections.js';
import { isFiniteVector, isUsable } from '../vectors.js';
import type { Detector, DetectorContext, Embeddings } from './detector.js';
import { openmax } from './openmax.js';
import { ova } from './ova.js';

/** Keyed by `kind`. */
const DETECTORS = { openmax, ova };

type Registered = (typeof DETECTORS)[keyof typeof DETECTORS];
type Schema = Registered['schema'];

export const detectorSchema = z.discriminatedUnion(
  'kind',
  Object.values(DETECTORS).map(({ schema }) => schema) as [Schema, ...Schema[]],
);

export type DetectorSettings = z.output<typeof detectorSchema>;
export type FittedDetector = ReturnType<Registered['fit']>;

function detectorOf(kind: DetectorSettings['kind']): Detector<DetectorSettings, FittedDetector> {
  if (!Object.hasOwn(DETECTORS, kind)) {
    throw new InputError(`There is no detector "${kind}". Use one of: ${Object.keys(DETECTORS).join(', ')}.`);
  }
  return DETECTORS[kind];
}

/** A label equal to `context.classes` marks a known outlier. */
export function fitDetector(
  settings: DetectorSettings,
  train: Embeddings,
  labels: Int32Array,
  context: DetectorContext,
): FittedDetector {
  checkShape('The logits', train.logits, train.features.rows, context.classes);
  checkLabels('labels', labels, train.features.rows, context.classes);
  return detectorOf(settings.kind).fit(settings, train, labels, context);
}

export function detect(fitted: FittedDetector, test: Embeddings): Detections {
  const { features, logits } = test;
  const classes = logits.cols;
  checkShape('The logits', logits, features.rows, classes);
  const { labels, identities, scores } = detectorOf(fitted.kind).detect(fitted, test);
  // Checked here for every detector: a head's bias turns all-zero features into logits that look sound.
  for (let row = 0; row < features.rows; row++) {
    if (isUsable(rowOf(features, row)) && isFiniteVector(rowOf(logits, row)) && !Number.isNaN(scores[row])) continue;
    labels[row] = identities[row] = classes;
    scores[row] = WORST_SCORE;
  }
  return { labels, identities, scores };
}
