/** What a run measures when its authorized set changes, besides the open-set metrics. docs/adaptation.md defines them. */
export const CHANGE_METRIC_NAMES = [
  'accuracyBefore',
  'accuracy',
  'outlierPrecision',
  'outlierRecall',
  'addedAcceptRate',
  'revokedAcceptRate',
  'adaptationSeconds',
  'queryMilliseconds',
  'lookupMilliseconds',
] as const;

export type ChangeMetricName = (typeof CHANGE_METRIC_NAMES)[number];

/** These are not shares from 0 to 1, and no two runs of a task give the same value. */
export const isTimeMetric = (name: string): boolean => /(Seconds|Milliseconds)$/.test(name);
