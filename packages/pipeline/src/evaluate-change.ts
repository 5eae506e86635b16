import type { Model } from '@radioprint/models';
import type { Detections, MetricValue } from '@radioprint/openset';
import type { ChangeMetricName, LabelledBursts } from '@radioprint/study';
import { adapt, type Change } from './adapt.js';
import { authenticate, fitAuthenticator } from './authenticator.js';
import { embedFromDataset, type SplitEmbeddings } from './embed.js';
import { measureDecisions, type Evaluation } from './evaluate.js';
import { measureLatency } from './latency.js';

/** The share of the chosen bursts that were accepted. */
function acceptRate(accepted: boolean[], isChosen: (row: number) => boolean, reason: string): MetricValue {
  const chosen = accepted.filter((_, row) => isChosen(row));
  return chosen.length > 0 ? { value: chosen.filter(Boolean).length / chosen.length } : { value: null, reason };
}

const acceptances = ({ labels }: Detections, classes: number) => Array.from(labels, (label) => label < classes);
const complement = (rate: MetricValue): MetricValue => (rate.value === null ? rate : { value: 1 - rate.value });

/** The paper's measures, which ask only whether a burst is let in. An outlier is the positive class. */
function outlierMetrics({ labels }: LabelledBursts, accepted: boolean[], classes: number) {
  const genuine = acceptRate(accepted, (row) => labels[row] < classes, 'no test burst is authorized');
  const outlierRecall = complement(acceptRate(accepted, (row) => labels[row] === classes, 'no test burst is unknown'));
  const isOutlier = Array.from(labels, (label) => label === classes);
  const undefinedPart = [genuine, outlierRecall].find(({ value }) => value === null);
  return {
    accuracy: undefinedPart ?? { value: (genuine.value! + outlierRecall.value!) / 2 },
    outlierPrecision: acceptRate(isOutlier, (row) => !accepted[row], 'no burst was rejected'),
    outlierRecall,
  };
}

/**
 * Tests `model` on `split.before`, whose embeddings are given, adapts it, and tests it again. Times are by the clock, so
 * run nothing else meanwhile. Nothing is returned if a training diverged.
 */
export async function evaluateChange(
  change: Change,
  model: Model,
  embeddings: SplitEmbeddings,
): Promise<(Evaluation & { model: Model }) | undefined> {
  const { engine, dataset, settings, split } = change;
  const before = split.before!;
  const first = await fitAuthenticator(engine, model, settings.detector, before, embeddings);
  const acceptedBefore = acceptances(authenticate(first, embeddings.test), before.authorized.length);

  const adapted = await adapt(change, { model, authenticator: first });
  if (!adapted) return undefined;
  const embed = (bursts: Int32Array) => embedFromDataset(engine, adapted.model, dataset, bursts, settings.input);
  const evaluation = measureDecisions(adapted.authenticator, settings.detector, split, {
    test: await embed(split.test.bursts),
    validation: await embed(split.validation.bursts),
  });

  const classes = split.authorized.length;
  const accepted = acceptances(evaluation.detections, classes);
  const { values, codes } = dataset.transmitters;
  const rateOf = (role: 'added' | 'revoked') => {
    const names = new Set(split[role]);
    const isChosen = (row: number) => names.has(values[codes[split.test.bursts[row]]]);
    return acceptRate(accepted, isChosen, `no test burst is from a transmitter that was ${role}`);
  };
  const latency = await measureLatency(change, adapted);
  const metrics: Record<ChangeMetricName, MetricValue> = {
    accuracyBefore: outlierMetrics(before.test, acceptedBefore, before.authorized.length).accuracy,
    ...outlierMetrics(split.test, accepted, classes),
    addedAcceptRate: rateOf('added'),
    revokedAcceptRate: rateOf('revoked'),
    adaptationSeconds: { value: adapted.seconds },
    queryMilliseconds: { value: latency.query },
    lookupMilliseconds: { value: latency.lookup },
  };
  return { ...evaluation, model: adapted.model, metrics: { ...evaluation.metrics, ...metrics } };
}
