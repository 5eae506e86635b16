// Reports as data and as text, for the commands and the HTTP API. Nothing here prints.
import { InputError } from '@radioprint/core';
import { isImported, readResults, studyLabel, type Database, type Study } from '@radioprint/store';
import { aggregate, chooseMetrics, type Report } from './aggregate.js';
import { compareCells, type Comparison } from './compare.js';
import { cellCsv, comparisonCsv, pivotCsv, runCsv } from './csv.js';
import { filterCells } from './filter.js';
import { comparisonTable, runTable, textTable, type Spread } from './layout.js';
import type { StudyTable } from './study-table.js';
import { TABLE_WRITERS, type Format } from './tables.js';

export type { CellReport, Report, RunReport } from './aggregate.js';
export type { Spread } from './layout.js';
export { EXTREMES, lowerIsBetter, type Extreme, type MarkedCell } from './marks.js';
export { metricText, summaryText } from './numbers.js';
export type { Layout } from './pivot.js';
export { headlineMetrics, studyTable, type StudyTable, type TableOptions } from './study-table.js';
export type { Format } from './tables.js';

const toJson = (value: unknown) => JSON.stringify(value, null, 2);

export function formatTable(table: StudyTable, format: Format, spread: Spread = 'std'): string {
  const { study, revision, simulated, axes, metrics, cells, layout } = table;
  const isPivoted = layout.columnAxes.join() !== 'metric';
  if (format === 'csv') return (isPivoted ? pivotCsv : cellCsv)(table);
  if (format === 'json')
    return toJson({ study, revision, simulated, axes, metrics, cells, ...(isPivoted && { layout }) });
  return TABLE_WRITERS[format](textTable(table, spread));
}

/** Every cell and run, with every metric. It reads a row for each run, which `studyTable` does not. */
export async function studyReport(db: Database, study: Study): Promise<Report> {
  return aggregate(study, await readResults(db, study.id));
}

/** Keeps the cells that pass `where`, with their runs, and the named metrics. */
export function narrowReport(
  report: Report,
  { metrics = 'all', where = [] }: { metrics?: string; where?: string[] },
): Report {
  const names = chooseMetrics(report, metrics);
  const narrowed = <Row extends { metrics: Record<string, unknown> }>(row: Row): Row => ({
    ...row,
    metrics: Object.fromEntries(names.map((name) => [name, row.metrics[name]])),
  });
  const cells = filterCells(report, where);
  const kept = new Set(cells.map((cell) => cell.settings));
  const runs = report.runs.filter((run) => kept.has(run.settings));
  return { ...report, metrics: names, cells: cells.map(narrowed), runs: runs.map(narrowed) };
}

export function formatRuns(report: Report, format: Format): string {
  if (format === 'json') return toJson(report);
  return format === 'csv' ? runCsv(report) : TABLE_WRITERS[format](runTable(report));
}

export interface ComparisonOptions {
  /** Each is `axis=value`, or a variant's name. */
  baseline?: string[];
  /** Where the baseline is, if not in the study itself. */
  baselineStudy?: Study;
  /** Names separated by commas, or `all`. By default `f1`, or `accuracy` where the authorized set changes. */
  metrics?: string;
  where?: string[];
}

export interface StudyComparison extends Comparison {
  /** The baseline, in words. */
  against: string;
}

export async function compareStudy(db: Database, study: Study, options: ComparisonOptions): Promise<StudyComparison> {
  const { baseline = [], baselineStudy, where } = options;
  if (baseline.length === 0 && !baselineStudy) {
    throw new InputError('Name the baseline, as in --baseline loss.kind=softmax, or its study with --baseline-study.');
  }
  const studies = studiesCompared(study, baselineStudy);
  const [report, baselines = report] = await Promise.all(studies.map((one) => studyReport(db, one)));
  const metrics = metricsCompared(report.metrics, options.metrics);
  return annotated(compareCells(report, baselines, baseline, metrics, where), studies, baseline);
}

/** The study, and then the baseline's if that is another. */
export const studiesCompared = (study: Study, baselineStudy?: Study): Study[] =>
  baselineStudy && baselineStudy.id !== study.id ? [study, baselineStudy] : [study];

export const metricsCompared = (available: string[], asked?: string) =>
  chooseMetrics({ metrics: available }, asked ?? (available.includes('accuracy') ? 'accuracy' : 'f1'));

export function annotated(comparison: Comparison, studies: Study[], baseline: string[]): StudyComparison {
  const against = [...studies.slice(1).map(studyLabel), ...baseline].join(', ');
  return { ...comparison, notes: [...comparison.notes, ...importNotes(studies)], against };
}

const importNotes = (studies: Study[]) =>
  studies
    .filter(isImported)
    .map((study) => `${studyLabel(study)} was imported, not computed here. \`radioprint verify\` checks it.`);

export function formatComparison(comparison: StudyComparison, format: Format): string {
  if (format === 'json') return toJson(comparison);
  return format === 'csv'
    ? comparisonCsv(comparison)
    : TABLE_WRITERS[format](comparisonTable(comparison, comparison.against));
}
