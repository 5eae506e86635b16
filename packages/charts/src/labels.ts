/** The value of each axis that applies to a cell, by path. */
export type AxisValues = Readonly<Record<string, unknown>>;

// The names that papers use. Anything that is not listed goes by its name in the study file.
const KINDS = new Map([
  ['softmax', 'Softmax'],
  ['asoftmax', 'ASoftmax'],
  ['aam', 'AAMSoftmax'],
  ['cosface', 'CosFace'],
  ['openmax', 'OpenMAX'],
  ['ova', 'OvA'],
  ['mahalanobis', 'Mahalanobis'],
  ['knn', 'k-NN'],
  ['lsh', 'LSH'],
]);

const AXES = new Map<string, { title: string; phrase?: (value: string) => string }>([
  ['variant', { title: 'Variant', phrase: (value) => value }],
  ['loss.kind', { title: 'Loss' }],
  ['detector.kind', { title: 'Detector' }],
  ['network.kind', { title: 'Network' }],
  ['split.authorized', { title: 'Authorized transmitters', phrase: (value) => `${value} authorized` }],
  ['split.leaveOut', { title: 'Unknown transmitter', phrase: (value) => `transmitter ${value} unknown` }],
  ['dataset.snrDb', { title: 'SNR (dB)', phrase: (value) => `${value} dB` }],
  ['detector.threshold', { title: 'Threshold δ', phrase: (value) => `δ = ${value}` }],
  ['detector.tail', { title: 'Tail size' }],
  ['detector.tables', { title: 'Hash tables L', phrase: (value) => `L = ${value}` }],
  ['detector.bits', { title: 'Bits per table b', phrase: (value) => `b = ${value}` }],
  ['training.learningRate', { title: 'Learning rate' }],
  ['training.epochs', { title: 'Epochs' }],
  ['loss.s', { title: 'Scale s' }],
  ['loss.m', { title: 'Margin m' }],
]);

const METRICS = new Map([
  ['f1', 'Macro F1'],
  ['knownRecall', 'Known recall'],
  ['unknownRecall', 'Unknown recall'],
  ['falseAcceptRate', 'False-accept rate'],
  ['falseRejectRate', 'False-reject rate'],
  ['closedSetAccuracy', 'Closed-set accuracy'],
  ['auroc', 'AUROC'],
  ['oscr', 'OSCR'],
  ['eer', 'Equal error rate'],
  ['falseAcceptAt95', 'False accepts at 95% passed'],
  ['falseRejectAt95', 'False rejects at 95% stopped'],
  ['accuracyBefore', 'Accuracy before the change'],
  ['accuracy', 'Accuracy'],
  ['outlierPrecision', 'Outlier precision'],
  ['outlierRecall', 'Outlier recall'],
  ['addedAcceptRate', 'Added and accepted'],
  ['revokedAcceptRate', 'Revoked but accepted'],
  ['adaptationSeconds', 'Adaptation time (s)'],
  ['queryMilliseconds', 'Query time (ms)'],
  ['lookupMilliseconds', 'Lookup time (ms)'],
]);

export const metricTitle = (name: string) => METRICS.get(name) ?? name;
export const axisTitle = (axis: string) => AXES.get(axis)?.title ?? axis;
export const isKind = (axis: string) => axis.endsWith('.kind');

export function valueLabel(axis: string, value: unknown): string {
  if (value === undefined) return 'n/a';
  if (typeof value === 'string') return (isKind(axis) && KINDS.get(value)) || value;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  // A list of names, or of augmentations with their fields.
  const parts = Object.values(value).map((part) => valueLabel(axis, part));
  return parts.join(Array.isArray(value) ? ', ' : ' ') || 'none';
}

/** Such as "AAMSoftmax + OvA, δ = 0.9". */
export function settingsLabel(settings: AxisValues, axes: readonly string[]): string {
  const present = axes.filter((axis) => settings[axis] !== undefined);
  const method = present.filter(isKind).map((axis) => valueLabel(axis, settings[axis]));
  const others = present
    .filter((axis) => !isKind(axis))
    .map((axis) => {
      const value = valueLabel(axis, settings[axis]);
      return AXES.get(axis)?.phrase?.(value) ?? `${axis.split('.').at(-1)} = ${value}`;
    });
  return [method.join(' + '), ...others].filter(Boolean).join(', ');
}
