import {
  categories,
  categoryAxis,
  COLOURS,
  FAINT_INK,
  figure,
  INK,
  labelAngleFor,
  panelTitle,
  seriesChannel,
  SHAPES,
  type Caption,
  type Chart,
} from './figure.js';
import { axisTitle, metricTitle } from './labels.js';
import { groupsOn, panelsOf, type Layout, type Placed } from './layout.js';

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
}

const HEIGHT = 170;
const PAGE_WIDTH = 720;
/** The share of a step over which lines are set apart, so that their error bars do not hide each other. */
const LINE_SPREAD = 0.5;

/** What stands beside a value that rests on fewer runs than were planned. */
export const shortfallOf = ({ n }: MetricSummary, planned: number) => (n === 0 ? 'n/a' : n < planned ? `n=${n}` : '');

function spreadOf({ mean, std, ci95 }: MetricSummary, error: MetricChartOptions['error']) {
  if (mean === null || std === null || ci95 === null) return { low: null, high: null };
  const [low, high] = error === 'std' ? [mean - std, mean + std] : ci95;
  // Every metric lies between 0 and 1.
  return { low: Math.max(0, low), high: Math.min(1, high) };
}

/** Bars start at 0, since their length is what is read. Lines start at the tenth below their lowest mark. */
function rangeOf(rows: { mean: number | null; low: number | null }[], mark: MetricChartOptions['mark']) {
  const lowest = Math.min(...rows.map(({ mean, low }) => low ?? mean ?? 1));
  return [mark === 'bars' ? 0 : Math.max(0, Math.ceil(10 * lowest - 1) / 10), 1];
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
  { mark, metrics, error }: MetricChartOptions,
): Chart {
  const positions = groupsOn(cells, layout.x ? [layout.x] : []);
  const series = groupsOn(cells, layout.series);
  const panels = panelsOf(cells, layout);
  const step = mark === 'bars' ? 9 * series.labels.length + 12 : 3 * series.labels.length + 16;
  const width = Math.max(190, step * positions.ticks.length);

  const placement = placementOf(mark, positions.ticks, layout.x ? axisTitle(layout.x) : '', series.labels, width);
  const color = seriesChannel(series.labels, COLOURS);
  const shape = seriesChannel(series.labels, SHAPES);
  const errorBars = (colour: object) => ({
    transform: [{ filter: 'datum.low !== null' }],
    mark: { type: 'rule', color: INK, strokeWidth: 0.9 },
    encoding: { y: { field: 'low' }, y2: { field: 'high' }, ...colour },
  });
  const valued = [{ filter: 'datum.mean !== null' }];
  const marks =
    mark === 'bars'
      ? [{ transform: valued, mark: 'bar', encoding: { color } }, errorBars({})]
      : [
          errorBars({ color }),
          // A line breaks at a cell that has no value.
          { mark: { type: 'line', strokeWidth: 1.3, invalid: 'break-paths-show-domains' }, encoding: { color } },
          {
            transform: valued,
            mark: { type: 'point', filled: true, size: 30, opacity: 1 },
            encoding: { color, shape },
          },
        ];

  const views = metrics.flatMap((metric) => {
    const rowFor = (cell: SummarizedCell) => ({
      x: positions.placeOf(cell),
      series: series.placeOf(cell),
      shifted: positions.placeOf(cell) + LINE_SPREAD * ((series.placeOf(cell) + 0.5) / series.labels.length - 0.5),
      mean: cell.metrics[metric].mean,
      ...spreadOf(cell.metrics[metric], error),
      shortfall: shortfallOf(cell.metrics[metric], cell.planned),
    });
    const range = rangeOf(cells.map(rowFor), mark);
    const shortfalls = {
      transform: [{ filter: 'datum.shortfall' }, { calculate: `datum.high || datum.mean || ${range[0]}`, as: 'top' }],
      mark: { type: 'text', angle: 270, align: 'left', dx: 4, fontSize: 8, color: FAINT_INK },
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
          scale: { domain: range, nice: false },
          axis: { title: metricTitle(metric), tickCount: 5 },
        },
      },
      layer: [...marks, shortfalls],
    }));
  });
  // With several of both, each metric has a row.
  const fitting = Math.max(1, Math.floor(PAGE_WIDTH / width));
  const columns = panels.length > 1 && metrics.length > 1 ? panels.length : fitting;
  return figure(caption, views, columns, { scale: { shape: 'shared' } });
}
