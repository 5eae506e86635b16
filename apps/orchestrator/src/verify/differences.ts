import { isDeepStrictEqual } from 'node:util';
import type { StoredRun, TaskResult } from '@radioprint/store';
import { isTimeMetric } from '@radioprint/study';

export interface Difference {
  what: string;
  stored: unknown;
  found: unknown;
}

export interface Findings {
  /** The names of what was compared. */
  checked: string[];
  /** Metrics that this way of checking cannot give. */
  unchecked: string[];
  differences: Difference[];
}

/** Allows for the order of a sum, and for no burst's decision. */
const TOLERANCE = 1e-12;

const agree = (a: unknown, b: unknown) =>
  isDeepStrictEqual(a, b) || (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= TOLERANCE);

export function compareAll(pairs: Difference[], unchecked: string[] = []): Findings {
  const differences = pairs.filter(({ stored, found }) => !agree(stored, found));
  return { checked: pairs.map((pair) => pair.what), unchecked, differences };
}

/** Times never repeat, so they are left out. */
export function metricPairs(
  { metrics, confusion }: StoredRun['evaluation'],
  found: Pick<TaskResult, 'metrics' | 'confusion'>,
) {
  const stored = new Map(metrics.map(({ name, value }) => [name, value]));
  const names = Object.keys(found.metrics ?? {}).filter((name) => !isTimeMetric(name));
  const pairs: Difference[] = [
    ...names.map((what) => ({ what, stored: stored.get(what) ?? null, found: found.metrics![what].value })),
    { what: 'confusion', stored: confusion, found: found.confusion ?? null },
  ];
  return { pairs, unchecked: [...stored.keys()].filter((name) => !names.includes(name)) };
}
