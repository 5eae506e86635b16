import { compareNames, type Matrix } from '@radioprint/core';
import { UNKNOWN_LABEL, type Missing } from './confusion-chart.js';
import { emptyPanel, figure, fit, panelTitle, seriesChannel, SHAPES, type Caption, type Chart } from './figure.js';
import { themeOf } from './themes.js';

export interface LabelledPoints {
  readonly title: string;
  readonly authorized: readonly string[];
  /** Two columns. */
  readonly points: Matrix;
  /** One for each point. `authorized.length` means unknown. */
  readonly labels: ArrayLike<number>;
}

const SIDE = 220;
const LEGEND_ROWS = 16;

// The last colour and shape, a cross in ink, are kept for unknown bursts. Cycling 8 colours and 7 shapes gives 56 looks.
const shapes = SHAPES.slice(0, -1);

/** Bursts in the plane, coloured by truth or by decision: Figure 6 of Huang et al. */
export function embeddingChart(caption: Caption, views: readonly (LabelledPoints | Missing)[], columns: number): Chart {
  const theme = themeOf(caption);
  const colours = theme.colours.with(-1, theme.spare);
  // A transmitter looks the same in every panel, whatever its label there.
  const names = [...new Set(views.flatMap((view) => ('missing' in view ? [] : view.authorized)))].sort(compareNames);
  const legend = {
    orient: 'right',
    symbolLimit: 0,
    // With more transmitters than looks, a legend could not say which is which.
    ...(names.length > colours.length * shapes.length
      ? { columns: 1, values: [names.length] }
      : { columns: Math.ceil((names.length + 1) / LEGEND_ROWS) }),
  };
  const look = (range: string[]) => seriesChannel([...names, UNKNOWN_LABEL], range, legend);
  const color = look([...names.map((_, i) => colours[i % colours.length]), theme.colours.at(-1)!]);
  const shape = look([...names.map((_, i) => shapes[i % shapes.length]), SHAPES.at(-1)!]);
  const position = (field: string) => ({
    field,
    type: 'quantitative',
    axis: null,
    scale: { zero: false, nice: false, padding: 8 },
  });

  const legendPx = (110 * legend.columns) / views.length;
  const fitted = fit(caption, views.length, { width: SIDE, columns }, 20 + legendPx);

  const panels = views.map((view) => {
    if ('missing' in view) return emptyPanel(theme, view.title, view.missing, SIDE, SIDE);
    const seriesOf = [...view.authorized.map((name) => names.indexOf(name)), names.length];
    const values = Array.from(view.labels, (label, row) => ({
      x: Number(view.points.data[2 * row].toFixed(2)),
      y: Number(view.points.data[2 * row + 1].toFixed(2)),
      series: seriesOf[label],
    }));
    return {
      title: panelTitle(view.title),
      width: fitted.width,
      height: Math.max(SIDE, 0.75 * fitted.width),
      view: { stroke: theme.frame },
      data: { values },
      mark: { type: 'point', filled: true, size: 11, opacity: 0.75, aria: false },
      encoding: { x: position('x'), y: position('y'), color, shape },
    };
  });
  return figure(caption, panels, fitted.columns, { scale: { shape: 'shared' } });
}
