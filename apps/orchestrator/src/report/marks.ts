import { isTimeMetric } from '@radioprint/study';
import type { CellReport } from './aggregate.js';
import { metricText } from './numbers.js';

export type Extreme = 'accepts-everything' | 'rejects-everything';

export interface MarkedCell extends CellReport {
  /** Its place in the study's grid. */
  position: number;
  /** The metrics in which no cell on the same splits is better, as printed. */
  best: string[];
  extreme: Extreme | null;
}

/** One burst in a hundred going the other way does not make a detector useful. */
const EVERYTHING = 0.99;

export const EXTREMES: Record<Extreme, { metric: string; sign: string; meaning: string }> = {
  'accepts-everything': {
    metric: 'falseAcceptRate',
    sign: '†',
    meaning: 'accepts everything: 99% or more of unknown bursts pass',
  },
  'rejects-everything': {
    metric: 'falseRejectRate',
    sign: '‡',
    meaning: 'rejects everything: 99% or more of authorized bursts are stopped',
  },
};

export const extremeOf = (metrics: CellReport['metrics']): Extreme | null =>
  (Object.keys(EXTREMES) as Extreme[]).find((kind) => (metrics[EXTREMES[kind].metric].mean ?? 0) >= EVERYTHING) ?? null;

export const lowerIsBetter = (metric: string) =>
  isTimeMetric(metric) || /^(validation\.)?(false|eer$|revokedAcceptRate$)/.test(metric);

/** Fills in `best` among rivals. Means that print alike are tied, and a cell with no rival is best at nothing. */
export function markBest(rivals: MarkedCell[], metrics: string[]): void {
  for (const metric of metrics) {
    const scored = rivals.filter((cell) => cell.metrics[metric].mean !== null);
    if (scored.length < 2) continue;
    const sign = lowerIsBetter(metric) ? -1 : 1;
    const scores = scored.map((cell) => sign * Number(metricText(metric, cell.metrics[metric].mean)));
    const top = scores.reduce((a, b) => Math.max(a, b));
    scored.forEach((cell, i) => scores[i] === top && cell.best.push(metric));
  }
}
