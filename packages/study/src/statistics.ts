import jStat from 'jstat';

/** What cannot be computed from the values is null, with the reason. */
export interface Summary {
  /** How many values there are. */
  n: number;
  mean: number | null;
  /** With the n − 1 divisor. */
  std: number | null;
  /** Student's t interval for the mean. */
  ci95: [number, number] | null;
  reason?: string;
}

const quantiles = new Map<number, number>();

function studentQuantile975(degrees: number): number {
  return quantiles.getOrInsertComputed(degrees, () => jStat.studentt.inv(0.975, degrees));
}

export function summarize(values: readonly number[], reasonIfEmpty: string): Summary {
  const n = values.length;
  if (n === 0) return { n, mean: null, std: null, ci95: null, reason: reasonIfEmpty };
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  if (n === 1) return { n, mean, std: null, ci95: null, reason: 'one run has no spread' };
  const std = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (n - 1));
  const margin = (studentQuantile975(n - 1) * std) / Math.sqrt(n);
  return { n, mean, std, ci95: [mean - margin, mean + margin] };
}
