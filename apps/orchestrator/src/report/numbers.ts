import { isTimeMetric, type Summary } from '@radioprint/study';

/** A share has three decimals. A time may be of any size, so it has three significant digits. */
export function metricText(metric: string, value: number | null): string {
  if (value === null) return 'n/a';
  if (!isTimeMetric(metric)) return value.toFixed(3);
  const rounded = value.toPrecision(3);
  return rounded.includes('e+') ? String(Number(rounded)) : rounded;
}

export const summaryText = (metric: string, { mean, std }: Summary) =>
  metricText(metric, mean) + (std === null ? '' : ` ± ${metricText(metric, std)}`);

export const intervalText = (metric: string, { mean, ci95 }: Summary) =>
  metricText(metric, mean) + (ci95 ? ` [${ci95.map((end) => metricText(metric, end)).join(', ')}]` : '');
