/** How a metric's values are placed along an axis, or among colours. */
export interface MetricScale {
  readonly scale: object;
  readonly guide: object;
  /** Where bars start. */
  readonly floor: number;
  /** The nearest value that the scale holds. */
  readonly clamp: (value: number) => number;
}

/** Bars start at 0, since their length is what is read. Lines start at the tenth below their lowest mark. */
export function shareScale(marks: readonly number[], fromZero: boolean): MetricScale {
  const floor = fromZero ? 0 : Math.max(0, Math.ceil(10 * marks.reduce((a, b) => Math.min(a, b), 1) - 1) / 10);
  return {
    scale: { domain: [floor, 1], nice: false },
    guide: { tickCount: 5 },
    floor,
    clamp: (value) => Math.min(1, Math.max(0, value)),
  };
}

const MOST_DECADES_WITH_STEPS = 2;

/** Whole decades, from below the least mean to the highest mark. A value with no logarithm is drawn at the floor. */
export function timeScale(means: readonly number[], marks: readonly number[]): MetricScale {
  const positive = means.filter((mean) => mean > 0);
  const first = Math.ceil(Math.log10(positive.length > 0 ? Math.min(...positive) : 1)) - 1;
  const last = Math.max(first + 1, Math.ceil(Math.log10(marks.reduce((a, b) => Math.max(a, b), 0))));
  const steps = last - first <= MOST_DECADES_WITH_STEPS ? [1, 2, 5] : [1];
  const values = Array.from({ length: last - first }, (_, i) => steps.map((step) => Number(`${step}e${first + i}`)));
  const [floor, ceiling] = [first, last].map((power) => Number(`1e${power}`));
  return {
    scale: { type: 'log', domain: [floor, ceiling], nice: false },
    guide: { values: [...values.flat(), ceiling], format: '~r' },
    floor,
    clamp: (value) => Math.max(floor, value),
  };
}

/** Shares have three decimals, and times three digits. */
export const metricText = (value: number, isTime: boolean) =>
  isTime ? String(Number(value.toPrecision(3))) : value.toFixed(3);
