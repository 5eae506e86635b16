import type { Engine } from '@radioprint/engine';
import type { Model } from '@radioprint/models';
import {
  confusionMatrix,
  openSetMetrics,
  type Detections,
  type DetectorSettings,
  type MetricValue,
} from '@radioprint/openset';
import type { Split } from '@radioprint/study';
import { authenticate, fitAuthenticator, type Authenticator } from './authenticator.js';
import type { SplitEmbeddings } from './embed.js';

export interface Evaluation {
  authenticator: Authenticator;
  /** Of the split's test bursts, in their order. */
  detections: Detections;
  /** With validation bursts, each metric also appears as `validation.f1` and so on. */
  metrics: Record<string, MetricValue>;
  confusion: number[][];
  warnings: string[];
}

export async function evaluateDetector(
  engine: Engine,
  model: Model,
  settings: DetectorSettings,
  split: Split,
  embeddings: SplitEmbeddings,
): Promise<Evaluation> {
  const { classes } = model.spec;
  const authenticator = await fitAuthenticator(engine, model, settings, split, embeddings);
  const detections = authenticate(authenticator, embeddings.test);
  const metrics: Evaluation['metrics'] = openSetMetrics(split.test.labels, detections, classes);
  if (split.validation.bursts.length > 0) {
    const held = openSetMetrics(split.validation.labels, authenticate(authenticator, embeddings.validation), classes);
    for (const [name, value] of Object.entries(held)) metrics[`validation.${name}`] = value;
  }
  const warnings = [...authenticator.detector.warnings];
  // Well past what sampling alone explains.
  const [asked, measured] = [settings.falseRejectRate, metrics.falseRejectRate.value];
  if (asked && measured && measured > 2 * asked + 0.1)
    warnings.push(
      'Far more genuine bursts were rejected than asked for: the test bursts differ from the held-out ones.',
    );
  if (authenticator.ovaHead?.converged === false) warnings.push('The one-vs-all head did not converge.');
  const confusion = confusionMatrix(split.test.labels, detections.labels, classes);
  return { authenticator, detections, metrics, confusion, warnings };
}
