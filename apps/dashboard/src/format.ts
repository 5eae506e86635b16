import { axisTitle, metricText, settingsLabel } from '@radioprint/charts';

export const count = (value: number) => value.toLocaleString('en');
export const counted = (value: number, noun: string) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** Rounding never turns a few into none, or most into all. */
export function percent(share: number, decimals = 1): string {
  const step = 10 ** -decimals;
  if (share > 0 && 100 * share < step) return `<${step}%`;
  return share < 1 && 100 * share > 100 - step ? `>${100 - step}%` : `${(100 * share).toFixed(decimals)}%`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toPrecision(2))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return counted(Math.round(bytes), 'byte');
  const unit = ['byte', 'kilobyte', 'megabyte', 'gigabyte'].slice(0, 1 + Math.log10(bytes) / 3);
  const value = bytes / 1000 ** (unit.length - 1);
  return value.toLocaleString('en', { style: 'unit', unit: unit.at(-1), maximumSignificantDigits: 3 });
}

export const when = (moment: string) =>
  new Date(moment).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

export const valueOf = (value: number | null | undefined, { isTime }: { isTime: boolean }) =>
  value === null || value === undefined ? 'n/a' : metricText(value, isTime);

export const cellLabel = (settings: Record<string, unknown>) =>
  settingsLabel(settings, Object.keys(settings)) || 'The only cell';

/** A table names a loss with its fields `loss`, and the choice of metric `metric`. */
export const headingOf = (axis: string) =>
  /^[a-z]+$/.test(axis) ? axis[0].toUpperCase() + axis.slice(1) : axisTitle(axis);
