import { categoryAxis, figure, fit, labelAngleFor, panelTitle, TIP, type Caption, type Chart } from './figure.js';
import { axisTitle, metricTitle } from './labels.js';
import { groupsOn, panelsOf, type Layout } from './layout.js';
import { shortfallOf, tipOf, type SummarizedCell } from './metric-chart.js';
import { metricText } from './metric-scale.js';
import { themeOf, THEMES } from './themes.js';

const STEP = { x: 46, y: 32 };
const AXIS_AND_LEGEND_PX = 170;

/** Mean metrics over two axes: Figure 12 of Huang et al. Those among `times` are coloured on a logarithmic scale. */
export function heatMap(
  caption: Caption,
  cells: readonly SummarizedCell[],
  layout: Layout & { x: string; y: string },
  metrics: readonly string[],
  times: readonly string[] = [],
): Chart {
  const theme = themeOf(caption);
  const [columns, rows] = [layout.x, layout.y].map((axis) => groupsOn(cells, [axis]));
  const panels = panelsOf(cells, layout);
  const y = categoryAxis('y', rows.ticks, axisTitle(layout.y));

  const natural = { width: STEP.x * columns.ticks.length, columns: panels.length > 1 ? Math.min(3, panels.length) : 2 };
  const fitted = fit(caption, panels.length * metrics.length, natural, AXIS_AND_LEGEND_PX);

  const views = metrics.flatMap((metric) => {
    const isTime = times.includes(metric);
    const means = cells.flatMap((cell) => cell.metrics[metric].mean ?? []).filter((mean) => !isTime || mean > 0);
    const highest = means.length > 0 ? Math.max(...means) : 1;
    const lowest = Math.min(...means, isTime ? 0.99 * highest : highest - 0.01);
    const place = (mean: number) => (isTime ? Math.log(Math.max(lowest, mean) / lowest) : mean - lowest);
    // Viridis is dark in its lower half, under either theme.
    const inkOn = (mean: number) => (place(mean) < 0.6 * place(highest) ? '#ffffff' : THEMES.light.ink);
    const rowFor = (cell: SummarizedCell) => {
      const summary = cell.metrics[metric];
      const { mean } = summary;
      return {
        x: columns.placeOf(cell),
        y: rows.placeOf(cell),
        mean: mean === null ? null : Math.max(lowest, mean),
        tip: tipOf(cell, summary, isTime),
        text: [mean !== null && metricText(mean, isTime), shortfallOf(summary, cell.planned)].filter(Boolean),
        ink: mean === null ? theme.ink : inkOn(mean),
      };
    };
    const color = {
      field: 'mean',
      type: 'quantitative',
      scale: { scheme: 'viridis', type: isTime ? 'log' : 'linear', domain: [lowest, highest] },
      legend: {
        title: metricTitle(metric),
        gradientLength: Math.min(160, STEP.y * rows.ticks.length),
        gradientThickness: 10,
        ...(isTime && { values: [lowest, Math.sqrt(lowest * highest), highest], format: '.3~r' }),
      },
    };
    return panels.map((panel) => ({
      title: panelTitle(panel.title),
      width: fitted.width,
      height: STEP.y * rows.ticks.length,
      data: { values: panel.cells.map(rowFor) },
      encoding: {
        x: categoryAxis('x', columns.ticks, axisTitle(layout.x), { labelAngle: labelAngleFor(columns.ticks, STEP.x) }),
        y: { ...y, scale: { ...y.scale, reverse: true } },
        ...TIP,
      },
      layer: [
        { mark: { type: 'rect', color: theme.grid } },
        { transform: [{ filter: 'datum.mean !== null' }], mark: 'rect', encoding: { color } },
        {
          mark: { type: 'text', fontSize: 10, color: { expr: 'datum.ink' }, dy: { expr: '6 - 6 * datum.text.length' } },
          encoding: { text: { field: 'text' } },
        },
      ],
    }));
  });
  return figure(caption, views, fitted.columns, {
    scale: { color: metrics.length > 1 ? 'independent' : 'shared' },
  });
}
