import { InputError, nearestName } from '@radioprint/core';
import { METRIC_NAMES } from '@radioprint/openset';
import type { RunResult, Study, StudyResults } from '@radioprint/store';
import { CHANGE_METRIC_NAMES, summarize, type Summary } from '@radioprint/study';

/** The value of each axis that applies, by path. */
export type AxisValues = Record<string, unknown>;

export interface CellReport {
  settings: AxisValues;
  planned: number;
  /** Runs that succeeded. */
  n: number;
  diverged: number;
  failed: number;
  metrics: Record<string, Summary>;
}

export interface RunReport extends Pick<RunResult, 'id' | 'repeat' | 'status' | 'warnings' | 'metrics'> {
  settings: AxisValues;
  /** Equal for runs that can be paired. */
  split: string;
  authorized: string[];
  unknown: string[];
  /** Why a metric is null. */
  reasons: Record<string, string>;
}

export interface Report {
  study: string;
  revision: number;
  simulated: boolean;
  axes: string[];
  metrics: string[];
  cells: CellReport[];
  runs: RunReport[];
}

function reportRun(run: RunResult, metricNames: string[]) {
  const metrics = Object.fromEntries(metricNames.map((name) => [name, run.metrics[name] ?? null]));
  const reasonFor = (name: string) =>
    run.undefinedMetrics[name] ??
    run.reason ??
    (run.status === 'succeeded' ? 'not measured in this cell' : 'the run has not finished');
  const reasons = Object.fromEntries(
    metricNames.filter((name) => metrics[name] === null).map((name) => [name, reasonFor(name)]),
  );
  return { metrics, reasons };
}

function reportCell(settings: AxisValues, runs: RunReport[], metricNames: string[]): CellReport {
  const count = (status: RunReport['status']) => runs.filter((run) => run.status === status).length;
  const telling = runs.find((run) => run.status === 'succeeded') ?? runs[0];
  const summaryOf = (name: string) =>
    summarize(
      runs.flatMap((run) => run.metrics[name] ?? []),
      telling.reasons[name],
    );
  return {
    settings,
    planned: runs.length,
    n: count('succeeded'),
    diverged: count('diverged'),
    failed: count('failed'),
    metrics: Object.fromEntries(metricNames.map((name) => [name, summaryOf(name)])),
  };
}

/** Values are summed in the order of their repeats, so a mean does not depend on the order in which runs finished. */
export function aggregate(study: Study, results: StudyResults): Report {
  const validated = results.runs.some((run) => 'validation.f1' in run.metrics);
  const changed = results.runs.some((run) => 'accuracy' in run.metrics);
  const metrics = [
    ...METRIC_NAMES,
    ...(changed ? CHANGE_METRIC_NAMES : []),
    ...(validated ? METRIC_NAMES.map((name) => `validation.${name}`) : []),
  ];
  const splits = new Map(results.splits.map((split) => [split.key, split]));
  const settings = results.cells.map((cell) => {
    // `jsonb` forgets the order of keys.
    const values = cell.axisValues as AxisValues;
    return Object.fromEntries(study.axes.filter((axis) => axis in values).map((axis) => [axis, values[axis]]));
  });

  const runsByCell = results.cells.map((): RunReport[] => []);
  for (const run of results.runs) {
    const { id, cellPosition, repeat, status, warnings } = run;
    const { authorized, unknown } = splits.get(run.splitKey)!;
    const identity = { id, settings: settings[cellPosition], repeat, status, split: run.splitKey, authorized, unknown };
    runsByCell[cellPosition].push({ ...identity, ...reportRun(run, metrics), warnings });
  }
  return {
    study: study.name,
    revision: study.revision,
    simulated: study.simulated,
    axes: study.axes,
    metrics,
    cells: runsByCell.map((runs, position) => reportCell(settings[position], runs, metrics)),
    runs: runsByCell.flat(),
  };
}

/** Reads `all`, or names separated by commas. */
export function chooseMetrics(report: Report, names: string): string[] {
  if (names === 'all') return report.metrics;
  const chosen = [...new Set(names.split(',').map((name) => name.trim()))];
  const stranger = chosen.find((name) => !report.metrics.includes(name));
  if (stranger === undefined) return chosen;
  throw new InputError(
    `There is no metric "${stranger}". Did you mean "${nearestName(stranger, report.metrics)}"? ` +
      `This study has ${report.metrics.join(', ')}.`,
  );
}
