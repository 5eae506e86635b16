import { InputError } from '@radioprint/core';
import type { AxisValues } from './aggregate.js';
import { axisColumns, sectionOf } from './axes.js';
import { findAxis } from './filter.js';

/** Stands among the axes for the choice of metric. */
const METRIC = 'metric';
const MAX_ENTRIES = 5_000_000;

export interface PivotOptions {
  /** Axes separated by commas, outermost first. `metric` counts as one, and `loss` stands for all of a loss's. */
  rows?: string;
  columns?: string;
}

export interface Layout {
  /** What each label of a row is a value of. */
  rowAxes: string[];
  columnAxes: string[];
  /** The labels of each column. */
  columns: string[][];
  /** An entry names its cell by index in the table's `cells`. It is null where the grid has no such cell. */
  rows: { labels: string[]; entries: ({ cell: number; metric: string } | null)[] }[];
}

function axesNamed(axes: string[], names: string): string[] {
  const found = names.split(',').flatMap((typed) => {
    const name = typed.trim();
    if (name === METRIC || name === 'metrics') return METRIC;
    const section = axes.filter((axis) => sectionOf(axis) === name);
    return section.length > 0 ? section : findAxis({ axes }, name);
  });
  return [...new Set(found)];
}

/** Every axis goes to one side or the other, so an entry is never a mean over settings. */
function chooseSides(axes: string[], options: PivotOptions): [rows: string[], columns: string[]] {
  const [rows, columns] = [options.rows, options.columns].map((names) => (names ? axesNamed(axes, names) : []));
  const twice = rows.find((axis) => columns.includes(axis));
  if (twice) throw new InputError(`${twice} cannot be in both --rows and --columns.`);
  const unplaced = [...axes, METRIC].filter((axis) => !rows.includes(axis) && !columns.includes(axis));
  if (columns.length === 0) return [rows, unplaced];
  // The fields of a kind follow it, or each loss would get a row of its own.
  const following = unplaced.filter((axis) => columns.includes(`${sectionOf(axis)}.kind`));
  return [
    [...rows, ...unplaced.filter((axis) => !following.includes(axis))],
    [...columns, ...following],
  ];
}

/** The rows or the columns. They are found as the cells come, and then grouped by their labels, outermost first. */
function sideOf(axes: string[]) {
  const { header, cellsOf } = axisColumns(axes);
  const metricAt = header.indexOf(METRIC);
  const lines = new Map<string, { labels: string[]; place: number }>();
  return {
    header,
    linesOf(settings: AxisValues, metrics: string[]) {
      const ofCell = cellsOf(settings);
      const key = JSON.stringify(ofCell);
      return metrics.map((metric) =>
        lines.getOrInsertComputed(metricAt < 0 ? key : key + metric, () => ({
          labels: metricAt < 0 ? ofCell : ofCell.with(metricAt, metric),
          place: 0,
        })),
      );
    },
    arrange(): string[][] {
      const grouped = (some: { labels: string[]; place: number }[], level: number): typeof some =>
        level === header.length || some.length === 1
          ? some
          : [...Map.groupBy(some, (line) => line.labels[level]).values()].flatMap((group) => grouped(group, level + 1));
      const ordered = grouped([...lines.values()], 0);
      ordered.forEach((line, place) => (line.place = place));
      return ordered.map((line) => line.labels);
    },
  };
}

/** By default a row is a cell and a column is a metric. */
export function pivot(
  { axes, cells }: { axes: string[]; cells: { settings: AxisValues }[] },
  metrics: string[],
  options: PivotOptions,
): Layout {
  if (!options.rows && !options.columns) {
    const { header, cellsOf } = axisColumns(axes);
    const rows = cells.map(({ settings }, cell) => ({
      labels: cellsOf(settings),
      entries: metrics.map((metric) => ({ cell, metric })),
    }));
    return { rowAxes: header, columnAxes: [METRIC], columns: metrics.map((metric) => [metric]), rows };
  }
  const [down, across] = chooseSides(axes, options).map(sideOf);
  const places = cells.map(({ settings }) => [down, across].map((side) => side.linesOf(settings, metrics)));
  const [labels, columns] = [down, across].map((side) => side.arrange());
  if (labels.length * columns.length > MAX_ENTRIES) {
    throw new InputError(`That table has ${labels.length} rows of ${columns.length} columns. Narrow it with --where.`);
  }
  const rows = labels.map((labels): Layout['rows'][number] => ({ labels, entries: columns.map(() => null) }));
  places.forEach(([inRows, inColumns], cell) =>
    metrics.forEach((metric, i) => {
      const { entries } = rows[inRows[i].place];
      if (entries[inColumns[i].place]) {
        throw new InputError(
          'Two cells have the same labels, so they cannot be pivoted. Leave out --rows and --columns.',
        );
      }
      entries[inColumns[i].place] = { cell, metric };
    }),
  );
  return { rowAxes: down.header, columnAxes: across.header, columns, rows };
}
