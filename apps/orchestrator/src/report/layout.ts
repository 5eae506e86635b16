import type { Summary } from '@radioprint/study';
import type { AxisValues, Report } from './aggregate.js';
import { toCsv, type Table } from './tables.js';

function valueText(value: unknown): string {
  if (value === undefined) return '';
  if (Array.isArray(value)) return value.map(valueText).join(', ') || 'none';
  if (typeof value !== 'object' || value === null) return String(value as string | number | boolean | null);
  const { kind, ...fields } = value as AxisValues;
  const named = Object.entries(fields).map(([key, field]) => `${key}=${valueText(field)}`);
  return [valueText(kind), ...named].join(' ').trim();
}

/** A column per axis, except that the fields of a loss, detector or network stand with its kind: "aam s=3 m=1". */
function axisColumns(axes: string[]): { header: string[]; cellsOf(settings: AxisValues): string[] } {
  const sectionOf = (axis: string) => axis.split('.')[0];
  const header = [...new Set(axes.map((axis) => (axes.includes(`${sectionOf(axis)}.kind`) ? sectionOf(axis) : axis)))];
  const fieldsOf = (settings: AxisValues, section: string) =>
    Object.entries(settings).flatMap(([axis, value]) =>
      sectionOf(axis) === section ? [[axis.split('.')[1], value] as const] : [],
    );
  return {
    header,
    cellsOf: (settings) =>
      header.map((column) =>
        valueText(axes.includes(column) ? settings[column] : Object.fromEntries(fieldsOf(settings, column))),
      ),
  };
}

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
