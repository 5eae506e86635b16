import { categoryAxis, figure, INK, labelAngleFor, panelTitle, type Caption, type Chart } from './figure.js';
import { axisTitle, metricTitle } from './labels.js';
import { groupsOn, panelsOf, type Layout } from './layout.js';
import { shortfallOf, type SummarizedCell } from './metric-chart.js';

const STEP = { x: 46, y: 32 };
const NO_VALUE = '#e6e6e6';

/** Mean metrics over two axes: Figure 12 of Huang et al. */
export function heatMap(
  caption: Caption,
  cells: readonly SummarizedCell[],
  layout: Layout & { x: string; y: string },
  metrics: readonly string[],
): Chart {
  const [columns, rows] = [layout.x, layout.y].map((axis) => groupsOn(cells, [axis]));
  const panels = panelsOf(cells, layout);
  const y = categoryAxis('y', rows.ticks, axisTitle(layout.y));

  const views = metrics.flatMap((metric) => {
    const means = cells.flatMap((cell) => cell.metrics[metric].mean ?? []);
    const [lowest, highest] = means.length > 0 ? [Math.min(...means), Math.max(...means)] : [0, 1];
    const rowFor = (cell: SummarizedCell) => {
      const summary = cell.metrics[metric];
      const { mean } = summary;
      return {
        x: columns.placeOf(cell),
        y: rows.placeOf(cell),
        mean,
        text: [mean?.toFixed(3), shortfallOf(summary, cell.planned)].filter(Boolean),
        // Viridis is dark in its lower half.
        ink: mean !== null && mean - lowest < 0.6 * (highest - lowest) ? '#ffffff' : INK,
      };
    };
    const color = {
      field: 'mean',
      type: 'quantitative',
      scale: { scheme: 'viridis', domain: highest > lowest ? [lowest, highest] : [lowest - 0.01, highest] },
      legend: {
        title: metricTitle(metric),
        gradientLength: Math.min(160, STEP.y * rows.ticks.length),
        gradientThickness: 10,
      },
    };
    return panels.map((panel) => ({
      title: panelTitle(panel.title),
      width: STEP.x * columns.ticks.length,
      height: STEP.y * rows.ticks.length,
      data: { values: panel.cells.map(rowFor) },
      encoding: {
        x: categoryAxis('x', columns.ticks, axisTitle(layout.x), { labelAngle: labelAngleFor(columns.ticks, STEP.x) }),
        y: { ...y, scale: { ...y.scale, reverse: true } },
      },
      layer: [
        { mark: { type: 'rect', color: NO_VALUE } },
        { transform: [{ filter: 'datum.mean !== null' }], mark: 'rect', encoding: { color } },
        {
          mark: { type: 'text', fontSize: 10, color: { expr: 'datum.ink' }, dy: { expr: '6 - 6 * datum.text.length' } },
          encoding: { text: { field: 'text' } },
        },
      ],
    }));
  });
  return figure(caption, views, panels.length > 1 ? Math.min(3, panels.length) : 2, {
    scale: { color: metrics.length > 1 ? 'independent' : 'shared' },
  });
}
