// Tables for programs to read, with every digit.
import type { Summary } from '@radioprint/study';
import type { AxisValues, Report } from './aggregate.js';
import { valueText } from './axes.js';
import type { Comparison } from './compare.js';
import { changesIn, columnTitle } from './layout.js';
import type { StudyTable } from './study-table.js';
import { toCsv } from './tables.js';

const csvAxes = (axes: string[], settings: AxisValues) =>
  axes.map((axis) => (typeof settings[axis] === 'number' ? settings[axis] : valueText(settings[axis])));

const STATISTICS = ['mean', 'std', 'ci95Low', 'ci95High'];
const statisticsOf = ({ mean, std, ci95 }: Summary) => [mean, std, ci95?.[0], ci95?.[1]];

export function pivotCsv({ cells, layout, simulated }: StudyTable): string {
  const fields = ['n', ...STATISTICS, 'extreme'];
  const titles = layout.columns.flatMap((labels) => fields.map((field) => `${columnTitle(labels)}.${field}`));
  return toCsv([
    [...layout.rowAxes, 'simulated', ...titles],
    ...layout.rows.map(({ labels, entries }) => [
      ...labels.map((label) => (String(Number(label)) === label ? Number(label) : label)),
      simulated,
      ...entries.flatMap((entry) => {
        if (!entry) return fields.map(() => null);
        const { metrics, extreme } = cells[entry.cell];
        return [metrics[entry.metric].n, ...statisticsOf(metrics[entry.metric]), extreme];
      }),
    ]),
  ]);
}

export function cellCsv({ axes, cells, simulated, metrics }: StudyTable): string {
  return toCsv([
    [
      ...axes,
      'simulated',
      'planned',
      'n',
      ...metrics.flatMap((name) => STATISTICS.map((statistic) => `${name}.${statistic}`)),
      'extreme',
      // A mean leaves out the runs in which its metric is undefined.
      ...metrics.map((name) => `${name}.n`),
    ],
    ...cells.map((cell) => [
      ...csvAxes(axes, cell.settings),
      simulated,
      cell.planned,
      cell.n,
      ...metrics.flatMap((name) => statisticsOf(cell.metrics[name])),
      cell.extreme,
      ...metrics.map((name) => cell.metrics[name].n),
    ]),
  ]);
}

export function runCsv({ axes, runs, simulated, metrics }: Report): string {
  const changes = changesIn(runs);
  return toCsv([
    ['run', ...axes, 'simulated', 'repeat', 'status', 'authorized', ...changes, ...metrics],
    ...runs.map((run) => [
      run.id,
      ...csvAxes(axes, run.settings),
      simulated,
      run.repeat,
      run.status,
      JSON.stringify(run.authorized),
      ...changes.map((role) => JSON.stringify(run[role])),
      ...metrics.map((name) => run.metrics[name]),
    ]),
  ]);
}

export function comparisonCsv({ axes, simulated, comparisons }: Comparison): string {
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
