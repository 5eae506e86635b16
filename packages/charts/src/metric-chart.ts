import {
  categories,
  categoryAxis,
  figure,
  fit,
  labelAngleFor,
  legendFor,
  panelTitle,
  plain,
  seriesChannel,
  SHAPES,
  TIP,
  type Caption,
  type Chart,
} from './figure.js';
import { axisTitle, metricTitle, settingsLabel } from './labels.js';
import { groupsOn, panelsOf, type Layout, type Placed } from './layout.js';
import { metricText, shareScale, timeScale } from './metric-scale.js';
import { themeOf } from './themes.js';

export interface MetricSummary {
  /** How many runs gave a value. */
  readonly n: number;
  readonly mean: number | null;
  readonly std: number | null;
  readonly ci95: readonly [number, number] | null;
}

/** A cell of a study's JSON report. */
export interface SummarizedCell extends Placed {
  readonly planned: number;
  readonly metrics: Readonly<Record<string, MetricSummary>>;
}

export interface MetricChartOptions {
  readonly mark: 'bars' | 'lines';
  readonly metrics: readonly string[];
  readonly error: 'std' | 'ci95';
  /** The metrics that are times. They get a logarithmic scale, and the others are shares from 0 to 1. */
  readonly times?: readonly string[];
}

const HEIGHT = 170;
const PAGE_WIDTH = 720;
/** The share of a step over which lines are set apart, so that their error bars do not hide each other. */
const LINE_SPREAD = 0.5;

/** What stands beside a value that rests on fewer runs than were planned. */
export const shortfallOf = ({ n }: MetricSummary, planned: number) => (n === 0 ? 'n/a' : n < planned ? `n=${n}` : '');

/** Such as "AAMSoftmax, 5 authorized: 0.812 ± 0.031, n = 10". */
export function tipOf({ settings }: Placed, { n, mean, std }: MetricSummary, isTime: boolean): string {
  const value =
    [mean, std].flatMap((part) => (part === null ? [] : metricText(part, isTime))).join(' ± ') || 'no value';
  return plain([settingsLabel(settings, Object.keys(settings)), `${value}, n = ${n}`].filter(Boolean).join(': '));
}

function spreadOf({ mean, std, ci95 }: MetricSummary, error: MetricChartOptions['error']): readonly number[] {
  if (mean === null || std === null || ci95 === null) return [];
  return error === 'std' ? [mean - std, mean + std] : ci95;
}

function placementOf(
  mark: MetricChartOptions['mark'],
  ticks: string[],
  title: string,
  series: string[],
  width: number,
) {
  const x = categoryAxis('x', ticks, title, { labelAngle: labelAngleFor(ticks, width / ticks.length) });
  if (mark === 'bars') {
    const { channel, domain } = categories('series', series);
    return {
      x: { ...x, scale: { ...x.scale, paddingInner: 0.2, paddingOuter: 0.15 } },
      xOffset: { ...channel, scale: { domain } },
    };
  }
  // Vega-Lite joins no points across the steps of an axis that has an offset, so lines carry their own.
  const scale = { domain: [-0.5, ticks.length - 0.5], nice: false };
  const axis = { ...x.axis, values: x.scale.domain, grid: false, labelOverlap: false };
  return { x: { field: 'shifted', type: 'quantitative', scale, axis } };
}

/** Metrics against one axis, with error bars: Figures 10 and 11 of Huang et al. */
export function metricChart(
  caption: Caption,
  cells: readonly SummarizedCell[],
  layout: Layout,
  { mark, metrics, error, times = [] }: MetricChartOptions,
): Chart {
  const theme = themeOf(caption);
  const positions = groupsOn(cells, layout.x ? [layout.x] : []);
  const series = groupsOn(cells, layout.series);
  const panels = panelsOf(cells, layout);
  const step = mark === 'bars' ? 9 * series.labels.length + 12 : 3 * series.labels.length + 16;
  const least = Math.max(caption.pageWidth ? 160 : 190, step * positions.ticks.length);
  // With several of both, each metric has a row.
  const isGrid = panels.length > 1 && metrics.length > 1;
  const { width, columns } = fit(caption, isGrid ? panels.length : panels.length * metrics.length, {
    width: least,
    columns: isGrid ? panels.length : Math.max(1, Math.floor(PAGE_WIDTH / least)),
  });

  const placement = placementOf(mark, positions.ticks, layout.x ? axisTitle(layout.x) : '', series.labels, width);
  const legend = legendFor(caption, series.labels);
  const color = seriesChannel(series.labels, theme.colours, legend);
  const shape = seriesChannel(series.labels, SHAPES, legend);
  const errorBars = (colour: object) => ({
    transform: [{ filter: 'datum.low !== null' }],
    mark: { type: 'rule', color: theme.ink, strokeWidth: 0.9 },
    encoding: { y: { field: 'low' }, y2: { field: 'high' }, ...colour },
  });
  const valued = [{ filter: 'datum.mean !== null' }];
  const marksFrom = (floor: number) =>
    mark === 'bars'
      ? [{ transform: valued, mark: 'bar', encoding: { color, y2: { datum: floor }, ...TIP } }, errorBars({})]
      : [
          errorBars({ color }),
          // A line breaks at a cell that has no value.
          { mark: { type: 'line', strokeWidth: 1.3, invalid: 'break-paths-show-domains' }, encoding: { color } },
          {
            transform: valued,
            mark: { type: 'point', filled: true, size: 30, opacity: 1 },
            encoding: { color, shape, ...TIP },
          },
        ];

  const views = metrics.flatMap((metric) => {
    const isTime = times.includes(metric);
    const means = cells.flatMap((cell) => cell.metrics[metric].mean ?? []);
    const drawn = [...means, ...cells.flatMap((cell) => spreadOf(cell.metrics[metric], error))];
    const { scale, guide, floor, clamp } = isTime ? timeScale(means, drawn) : shareScale(drawn, mark === 'bars');
    const placed = (summary: MetricSummary) => {
      const [low = null, high = null] = spreadOf(summary, error).map(clamp);
      return { mean: summary.mean === null ? null : clamp(summary.mean), low, high };
    };
    const rowFor = (cell: SummarizedCell) => ({
      x: positions.placeOf(cell),
      series: series.placeOf(cell),
      shifted: positions.placeOf(cell) + LINE_SPREAD * ((series.placeOf(cell) + 0.5) / series.labels.length - 0.5),
      ...placed(cell.metrics[metric]),
      tip: tipOf(cell, cell.metrics[metric], isTime),
      shortfall: shortfallOf(cell.metrics[metric], cell.planned),
    });
    const shortfalls = {
      transform: [{ filter: 'datum.shortfall' }, { calculate: `datum.high || datum.mean || ${floor}`, as: 'top' }],
      mark: { type: 'text', angle: 270, align: 'left', dx: 4, fontSize: 8, color: theme.faintInk },
      encoding: { y: { field: 'top' }, text: { field: 'shortfall' } },
    };
    return panels.map((panel) => ({
      title: panelTitle(panel.title),
      width,
      height: HEIGHT,
      data: { values: panel.cells.map(rowFor) },
      encoding: {
        ...placement,
        y: {
          field: 'mean',
          type: 'quantitative',
          stack: null,
          scale,
          axis: { title: metricTitle(metric), ...guide },
        },
      },
      layer: [...marksFrom(floor), shortfalls],
    }));
  });
  return figure(caption, views, columns, { scale: { shape: 'shared' } });
}
