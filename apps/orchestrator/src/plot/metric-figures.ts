import { heatMap, isSurface, isSweep, metricChart, type MetricChartOptions } from '@radioprint/charts';
import { InputError } from '@radioprint/core';
import { isTimeMetric } from '@radioprint/study';
import { chooseMetrics } from '../report/aggregate.js';
import type { FigureKind } from './command.js';
import { captionOf, layoutOf, requireResults, type Figure, type FigureRequest } from './figure.js';

/** Macro F1 is high even when nothing is rejected, so the two recalls stand beside it. */
const DEFAULT_METRICS = ['f1', 'knownRecall', 'unknownRecall'];
const DEFAULT_CHANGE_METRICS = ['accuracy', 'outlierPrecision', 'outlierRecall', 'queryMilliseconds'];

const SPREADS = { std: 'with the standard deviation', ci95: 'with its 95% interval' };

function prepare(request: FigureRequest, mostByDefault: number, spread?: keyof typeof SPREADS) {
  const { report, cells, options } = request;
  const defaults = report.metrics.includes('accuracy') ? DEFAULT_CHANGE_METRICS : DEFAULT_METRICS;
  const metrics = chooseMetrics(report, options.metrics ?? defaults.slice(0, mostByDefault).join());
  const runs = cells.flatMap((cell) => cell.runs);
  requireResults(runs);

  const { planned } = cells[0];
  const mean = [`Mean of ${planned} repeats`, spread ? SPREADS[spread] : []].flat().join(', ');
  const hasGaps = cells.some((cell) => metrics.some((name) => cell.metrics[name].n < planned));
  const gaps = planned > 1 ? ' n= marks a mean of fewer, and n/a a cell with no value.' : ' n/a marks no value.';
  const times = metrics.filter(isTimeMetric);
  return {
    metrics,
    times,
    caption: captionOf(request, `${planned > 1 ? mean : 'One repeat'}.${hasGaps ? gaps : ''}`, runs),
  };
}

const againstAnAxis = (mark: MetricChartOptions['mark']): Figure => ({
  takes: ['metrics', 'x', 'series', 'error'],
  draw(request) {
    const { error = 'std' } = request.options;
    const { metrics, times, caption } = prepare(request, Infinity, error);
    const layout = layoutOf(request, request.cells, { positions: 1, series: true });
    return metricChart(caption, request.cells, layout, { mark, metrics, error, times });
  },
});

export const bars = againstAnAxis('bars');
export const lines = againstAnAxis('lines');

export const heatmap: Figure = {
  takes: ['metrics', 'x', 'y'],
  draw(request) {
    const { metrics, times, caption } = prepare(request, 1);
    const { x, y, ...layout } = layoutOf(request, request.cells, { positions: 2, series: false });
    if (!x || !y) throw new InputError('A heat map needs cells that differ along two axes. Use --kind bars.');
    return heatMap(caption, request.cells, { ...layout, x, y }, metrics, times);
  },
};

/** The figure that suits the options given and the study's axes. */
export function suitableKind(request: FigureRequest): FigureKind {
  const { report, cells, options } = request;
  if (options.y !== undefined) return 'heatmap';
  if (!options.series && !options.error && isSurface(cells, report.axes)) return 'heatmap';
  return isSweep(cells, layoutOf(request, cells, { positions: 1, series: true })) ? 'lines' : 'bars';
}
