import { InputError } from '@radioprint/core';
import type { Summary } from '@radioprint/study';
import type { AxisValues, Report } from './aggregate.js';
import { axisColumns, sectionOf, valueText } from './axes.js';
import type { Comparison } from './compare.js';
import { toCsv, type Table } from './tables.js';

const decimal = (value: number | null) => value?.toFixed(3) ?? 'n/a';
const meanAndStd = ({ mean, std }: Summary) => (std === null ? decimal(mean) : `${decimal(mean)} ± ${decimal(std)}`);

const titleOf = ({ study, revision, simulated }: Report, content: string) =>
  `${study}${revision > 1 ? `@${revision}` : ''}${simulated ? ' (simulated data)' : ''}: ${content}`;

export function cellTable(report: Report, metrics: string[]): Table {
  const axes = axisColumns(report.axes);
  return {
    title: titleOf(report, 'mean ± standard deviation over repeats'),
    header: [...axes.header, 'n', ...metrics],
    rows: report.cells.map((cell) => [
      ...axes.cellsOf(cell.settings),
      `${cell.n} of ${cell.planned}`,
      ...metrics.map((name) => meanAndStd(cell.metrics[name])),
    ]),
  };
}

/** A column for each value of `axis`, as in Table 3 of Huang et al., and a row for each metric of the other axes' values. */
export function pivotTable(report: Report, metrics: string[], axis: string): Table {
  // `loss` stands for loss.kind with its fields.
  const across = report.axes.filter((name) => name === axis || sectionOf(name) === axis);
  if (across.length === 0) {
    throw new InputError(
      `--columns ${axis} is not an axis of this study. Its axes are: ${report.axes.join(', ') || 'none'}.`,
    );
  }
  const [columnAxes, rowAxes] = [across, report.axes.filter((name) => !across.includes(name))].map(axisColumns);
  const columns = new Set<string>();
  const rows = new Map<string, { labels: string[]; entries: Map<string, string> }>();
  for (const cell of report.cells) {
    const column = columnAxes.cellsOf(cell.settings).join(' ');
    columns.add(column);
    for (const name of metrics) {
      const labels = [...rowAxes.cellsOf(cell.settings), name];
      const row = rows.get(JSON.stringify(labels)) ?? { labels, entries: new Map<string, string>() };
      row.entries.set(
        column,
        meanAndStd(cell.metrics[name]) + (cell.n < cell.planned ? ` (${cell.n} of ${cell.planned})` : ''),
      );
      rows.set(JSON.stringify(labels), row);
    }
  }
  const { planned } = report.cells[0];
  return {
    title: titleOf(
      report,
      `by ${axis}, ${planned > 1 ? `mean ± standard deviation over ${planned} repeats` : 'one repeat'}`,
    ),
    header: [...rowAxes.header, 'metric', ...columns],
    rows: [...rows.values()].map(({ labels, entries }) => [
      ...labels,
      ...[...columns].map((column) => entries.get(column) ?? ''),
    ]),
  };
}

export function comparisonTable(report: Report, { comparisons }: Comparison, against: string): Table {
  const axes = axisColumns(report.axes);
  const signed = (value: number | null) => (value !== null && value >= 0 ? '+' : '') + decimal(value);
  const probability = (p: number | null) => p?.toPrecision(2) ?? 'n/a';
  return {
    title: titleOf(report, `paired differences from ${against}`),
    header: [
      ...axes.header,
      'metric',
      'n',
      'mean',
      'baseline',
      'difference',
      '95% interval',
      'Holm p (t)',
      'Holm p (Wilcoxon)',
    ],
    rows: comparisons.map((row) => [
      ...axes.cellsOf(row.settings),
      row.metric,
      `${row.n} of ${row.planned}`,
      decimal(row.mean),
      decimal(row.baselineMean),
      signed(row.difference),
      row.ci95?.map(signed).join(' to ') ?? 'n/a',
      probability(row.tHolmP),
      probability(row.wilcoxonHolmP),
    ]),
  };
}

export function runTable(report: Report, metrics: string[]): Table {
  const axes = axisColumns(report.axes);
  return {
    title: titleOf(report, 'runs'),
    header: ['run', ...axes.header, 'repeat', 'status', ...metrics],
    rows: report.runs.map((run) => [
      run.id,
      ...axes.cellsOf(run.settings),
      `${run.repeat}`,
      run.status,
      ...metrics.map((name) => decimal(run.metrics[name])),
    ]),
  };
}

const csvAxes = (axes: string[], settings: AxisValues) =>
  axes.map((axis) => (typeof settings[axis] === 'number' ? settings[axis] : valueText(settings[axis])));

export function cellCsv({ axes, cells, simulated }: Report, metrics: string[]): string {
  const statistics = ['mean', 'std', 'ci95Low', 'ci95High'];
  return toCsv([
    [
      ...axes,
      'simulated',
      'planned',
      'n',
      ...metrics.flatMap((name) => statistics.map((statistic) => `${name}.${statistic}`)),
    ],
    ...cells.map((cell) => [
      ...csvAxes(axes, cell.settings),
      simulated,
      cell.planned,
      cell.n,
      ...metrics.map((name) => cell.metrics[name]).flatMap(({ mean, std, ci95 }) => [mean, std, ci95?.[0], ci95?.[1]]),
    ]),
  ]);
}

export function runCsv({ axes, runs, simulated }: Report, metrics: string[]): string {
  return toCsv([
    ['run', ...axes, 'simulated', 'repeat', 'status', 'authorized', ...metrics],
    ...runs.map((run) => [
      run.id,
      ...csvAxes(axes, run.settings),
      simulated,
      run.repeat,
      run.status,
      JSON.stringify(run.authorized),
      ...metrics.map((name) => run.metrics[name]),
    ]),
  ]);
}

export function comparisonCsv({ axes, simulated }: Report, { comparisons }: Comparison): string {
  const fields = [
    'metric',
    'planned',
    'n',
    'mean',
    'baselineMean',
    'difference',
    'tP',
    'wilcoxonP',
    'tHolmP',
    'wilcoxonHolmP',
  ] as const;
  return toCsv([
    [...axes, 'baseline', 'simulated', ...fields, 'ci95Low', 'ci95High'],
    ...comparisons.map((row) => [
      ...csvAxes(axes, row.settings),
      valueText(row.baseline),
      simulated,
      ...fields.map((field) => row[field]),
      row.ci95?.[0],
      row.ci95?.[1],
    ]),
  ]);
}
