import { InputError, nearestName } from '@radioprint/core';
import { METRIC_NAMES } from '@radioprint/openset';
import type { CellResults, RunResult, Study, StudyResults } from '@radioprint/store';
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
  /** Both are empty unless the authorized set changed. `authorized` is what it became. */
  added: string[];
  revoked: string[];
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

/** A study's results without its runs. */
export type CellsReport = Omit<Report, 'runs'>;

/** The metrics of a study in which those named were measured. */
export function metricsOfStudy(isMeasured: (name: string) => boolean): string[] {
  return [
    ...METRIC_NAMES,
    ...(isMeasured('accuracy') ? CHANGE_METRIC_NAMES : []),
    ...(isMeasured('validation.f1') ? METRIC_NAMES.map((name) => `validation.${name}`) : []),
  ];
}

/** `jsonb` forgets the order of keys. */
export const inAxisOrder = (axes: string[], values: AxisValues): AxisValues =>
  Object.fromEntries(axes.filter((axis) => axis in values).map((axis) => [axis, values[axis]]));

export const whyUndefined = (run: NonNullable<CellResults['example']>, name: string) =>
  run.undefinedMetrics[name] ??
  run.reason ??
  (run.status === 'succeeded' ? 'not measured in this cell' : 'the run has not finished');

function reportRun(run: RunResult, metricNames: string[]) {
  const metrics = Object.fromEntries(metricNames.map((name) => [name, run.metrics[name] ?? null]));
  const reasons = Object.fromEntries(
    metricNames.filter((name) => metrics[name] === null).map((name) => [name, whyUndefined(run, name)]),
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
  const metrics = metricsOfStudy((name) => results.runs.some((run) => name in run.metrics));
  const splits = new Map(results.splits.map((split) => [split.key, split]));
  const settings = results.cells.map((cell) => inAxisOrder(study.axes, cell.axisValues as AxisValues));

  const runsByCell = results.cells.map((): RunReport[] => []);
  for (const run of results.runs) {
    const { id, cellPosition, repeat, status, warnings } = run;
    const { authorized, unknown, added, revoked } = splits.get(run.splitKey)!;
    // An imported split's key goes on after the hash by which it is paired.
    const split = run.splitKey.slice(0, 64);
    const identity = {
      id,
      settings: settings[cellPosition],
      repeat,
      status,
      split,
      authorized,
      unknown,
      added,
      revoked,
    };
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
export function chooseMetrics(report: Pick<Report, 'metrics'>, names: string): string[] {
  if (names === 'all') return report.metrics;
  const chosen = [...new Set(names.split(',').map((name) => name.trim()))];
  const stranger = chosen.find((name) => !report.metrics.includes(name));
  if (stranger === undefined) return chosen;
  throw new InputError(
    `There is no metric "${stranger}". Did you mean "${nearestName(stranger, report.metrics)}"? ` +
      `This study has ${report.metrics.join(', ')}.`,
  );
}
