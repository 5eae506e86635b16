// Tables for people to read.
import type { Report, RunReport } from './aggregate.js';
import { axisColumns } from './axes.js';
import type { Comparison } from './compare.js';
import { EXTREMES, type MarkedCell } from './marks.js';
import { intervalText, metricText, summaryText } from './numbers.js';
import type { StudyTable } from './study-table.js';
import type { Entry, Table } from './tables.js';

export const SPREADS = {
  std: { text: summaryText, title: 'mean ± standard deviation' },
  ci95: { text: intervalText, title: 'mean [95% interval]' },
};

export type Spread = keyof typeof SPREADS;

type Titled = Pick<Report, 'study' | 'revision' | 'simulated'> & { where?: string[] };

const titleOf = ({ study, revision, simulated, where = [] }: Titled, content: string) =>
  `${study}${revision > 1 ? `@${revision}` : ''}${simulated ? ' (simulated data)' : ''}: ${content}` +
  (where.length > 0 ? `, where ${where.join(' and ')}` : '');

export const columnTitle = (labels: string[]) => labels.filter(Boolean).join(', ') || 'value';

export function textTable(table: StudyTable, spread: Spread = 'std'): Table {
  const { cells, layout } = table;
  const rowIsCell = layout.columnAxes.join() === 'metric';
  const count = ({ n, planned }: MarkedCell) => `${n} of ${planned}`;
  const signOf = ({ extreme }: MarkedCell) => (extreme ? ` ${EXTREMES[extreme].sign}` : '');

  function entryOf(cell: MarkedCell, metric: string, isFirst: boolean): Entry {
    const summary = cell.metrics[metric];
    const { n = cell.n } = summary;
    const isShort = rowIsCell ? n > 0 && n < cell.n : n < cell.planned;
    const after = (isShort ? ` (${count({ ...cell, n })})` : '') + (isFirst || !rowIsCell ? signOf(cell) : '');
    const text = SPREADS[spread].text(metric, summary);
    return cell.best.includes(metric) ? { bold: text, after } : text + after;
  }

  const { planned } = cells[0];
  const statistic = planned > 1 ? `${SPREADS[spread].title} over ${planned} repeats` : 'one repeat';
  return {
    title: titleOf(
      table,
      rowIsCell || !layout.columnAxes[0] ? statistic : `by ${layout.columnAxes.join(', ')}, ${statistic}`,
    ),
    header: [...layout.rowAxes, ...(rowIsCell ? ['n'] : []), ...layout.columns.map(columnTitle)],
    rows: layout.rows.map(({ labels, entries }) => [
      ...labels,
      ...(rowIsCell ? [count(cells[entries[0]!.cell])] : []),
      ...entries.map((entry, i) => (entry ? entryOf(cells[entry.cell], entry.metric, i === 0) : '')),
    ]),
    legend: Object.entries(EXTREMES)
      .filter(([kind]) => cells.some((cell) => cell.extreme === kind))
      .map(([, { sign, meaning }]) => `${sign} ${meaning}.`),
  };
}

export function comparisonTable(comparison: Comparison, against: string): Table {
  const axes = axisColumns(comparison.axes);
  const signed = (metric: string, value: number | null) =>
    (value !== null && value >= 0 ? '+' : '') + metricText(metric, value);
  const probability = (p: number | null) => p?.toPrecision(2) ?? 'n/a';
  const tests = ['95% interval', 'Holm p (t)', 'Holm p (Wilcoxon)'];
  return {
    title: titleOf(comparison, `paired differences from ${against}`),
    header: [...axes.header, 'metric', 'n', 'mean', 'baseline', 'difference', ...tests],
    rows: comparison.comparisons.map(({ metric, ...row }) => [
      ...axes.cellsOf(row.settings),
      metric,
      `${row.n} of ${row.planned}`,
      metricText(metric, row.mean),
      metricText(metric, row.baselineMean),
      signed(metric, row.difference),
      row.ci95?.map((end) => signed(metric, end)).join(' to ') ?? 'n/a',
      probability(row.tHolmP),
      probability(row.wilcoxonHolmP),
    ]),
  };
}

export const changesIn = (runs: RunReport[]) =>
  (['added', 'revoked'] as const).filter((role) => runs.some((run) => run[role].length > 0));

export function runTable(report: Report): Table {
  const changes = changesIn(report.runs);
  const axes = axisColumns(report.axes);
  return {
    title: titleOf(report, 'runs'),
    header: ['run', ...axes.header, 'repeat', 'status', ...changes, ...report.metrics],
    rows: report.runs.map((run) => [
      run.id,
      ...axes.cellsOf(run.settings),
      `${run.repeat}`,
      run.status,
      ...changes.map((role) => run[role].join(', ')),
      ...report.metrics.map((name) => metricText(name, run.metrics[name])),
    ]),
  };
}
