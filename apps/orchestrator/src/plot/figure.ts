import { arrange, type Caption, type Chart, type Layout } from '@radioprint/charts';
import { InputError } from '@radioprint/core';
import type { Database } from '@radioprint/store';
import type { RunReport } from '../report/aggregate.js';
import { findAxis } from '../report/filter.js';
import type { FigureOptions } from './command.js';
import { describeMissing, type Selection } from './selection.js';

export interface FigureRequest extends Selection {
  db: Database;
  title: string;
  options: FigureOptions;
}

export interface Figure {
  /** Any other option is refused. */
  takes: (keyof FigureOptions)[];
  draw(request: FigureRequest): Chart | Promise<Chart>;
}

/** `explanation` says how to read the figure, which shows `runs`. */
export function captionOf({ title, origin }: FigureRequest, explanation: string, runs: RunReport[]): Caption {
  return { title, notes: [origin, explanation, ...describeMissing(runs)] };
}

export function requireResults(runs: RunReport[]): void {
  if (runs.some((run) => run.status === 'succeeded')) return;
  throw new InputError(`There is nothing to draw. ${describeMissing(runs)[0]} \`radioprint status\` says more.`);
}

export function layoutOf(
  { report, options }: FigureRequest,
  cells: Parameters<typeof arrange>[0],
  chart: Parameters<typeof arrange>[2],
): Layout {
  const axisOf = (typed: string) => findAxis(report, typed);
  const [x, y] = [options.x, options.y].map((typed) => (typed === undefined ? undefined : axisOf(typed)));
  const series = options.series?.split(',').map(axisOf);
  try {
    return arrange(cells, report.axes, chart, { x, y, series });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message} --where AXIS=VALUE chooses cells.`, { cause: error });
  }
}
