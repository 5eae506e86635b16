import type { Detections } from '../detections.js';
import { confusionMatrix } from './confusion.js';
import { areaUnder, equalErrorRate, openSetCurves, type OpenSetCurves } from './curves.js';

export const METRIC_NAMES = [
  'f1',
  'knownRecall',
  'unknownRecall',
  'falseAcceptRate',
  'falseRejectRate',
  'closedSetAccuracy',
  'auroc',
  'oscr',
  'eer',
  'falseAcceptAt95',
  'falseRejectAt95',
] as const;

export type MetricName = (typeof METRIC_NAMES)[number];

/** A metric that the test set cannot define carries the reason, and is never 0. */
export type MetricValue = { value: number } | { value: null; reason: string };

const NO_BURSTS = 'there are no bursts to score';
const NO_UNKNOWN = 'no scored burst is from an unknown transmitter';
const NO_AUTHORIZED = 'no scored burst is from an authorized transmitter';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const ratio = (part: number, whole: number, reason: string): MetricValue =>
  whole > 0 ? { value: part / whole } : { value: null, reason };
const mean = (values: number[], reason: string) => ratio(sum(values), values.length, reason);

/** `truth` gives every unknown transmitter the label `classes`. The package's README defines each metric. */
export function openSetMetrics(
  truth: ArrayLike<number>,
  detections: Detections,
  classes: number,
): Record<MetricName, MetricValue> {
  const confusion = confusionMatrix(truth, detections.labels, classes);
  const curves = openSetCurves(truth, detections, classes);
  const actual = confusion.map(sum);
  const decided = confusion.map((_, k) => sum(confusion.map((row) => row[k])));
  const unknown = actual[classes];
  const authorized = truth.length - unknown;
  const stopped = confusion[classes][classes];
  const rightlyNamed = detections.identities.filter((identity, i) => identity < classes && identity === truth[i]);

  // A label that is absent from both truth and decisions has no F1, and a class with no test burst has no recall.
  const f1s = confusion.flatMap((row, k) => (actual[k] + decided[k] ? [(2 * row[k]) / (actual[k] + decided[k])] : []));
  const recalls = confusion.flatMap((row, k) => (k < classes && actual[k] ? [row[k] / actual[k]] : []));
  const swept = (read: (curves: OpenSetCurves) => number): MetricValue =>
    curves ? { value: read(curves) } : { value: null, reason: unknown === 0 ? NO_UNKNOWN : NO_AUTHORIZED };

  return {
    f1: mean(f1s, NO_BURSTS),
    knownRecall: mean(recalls, NO_AUTHORIZED),
    unknownRecall: ratio(stopped, unknown, NO_UNKNOWN),
    falseAcceptRate: ratio(unknown - stopped, unknown, NO_UNKNOWN),
    falseRejectRate: ratio(decided[classes] - stopped, authorized, NO_AUTHORIZED),
    closedSetAccuracy: ratio(rightlyNamed.length, authorized, NO_AUTHORIZED),
    auroc: swept((c) => areaUnder(c.falseAccept, c.trueAccept)),
    oscr: swept((c) => areaUnder(c.falseAccept, c.correctAccept)),
    eer: swept(equalErrorRate),
    falseAcceptAt95: swept((c) => c.falseAccept[c.trueAccept.findIndex((share) => share >= 0.95)]),
    falseRejectAt95: swept((c) => 1 - c.trueAccept[c.falseAccept.findLastIndex((share) => share <= 0.05)]),
  };
}
