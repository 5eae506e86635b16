import {
  categoryAxis,
  emptyPanel,
  figure,
  labelAngleFor,
  panelTitle,
  plain,
  TIP,
  type Caption,
  type Chart,
} from './figure.js';
import { themeOf, type Theme } from './themes.js';

/** Stands for a run that has no result. */
export interface Missing {
  readonly title: string;
  readonly missing: string;
}

export interface Confusion {
  readonly title: string;
  readonly authorized: readonly string[];
  /** A row for each true label and a column for each decision. Unknown is last in both. */
  readonly counts: readonly (readonly number[])[];
}

export const UNKNOWN_LABEL = '(unknown)';

/** Beyond this many labels the squares are too small for numbers. */
const MOST_NUMBERED = 16;
const SIDE = 200;

/** Rounding never turns a few errors into none, or into a perfect row. */
function percent(share: number): string {
  if (share < 0.01) return '<1';
  return share > 0.99 && share < 1 ? '>99' : (100 * share).toFixed(0);
}

function confusionPanel(theme: Theme, { title, authorized, counts }: Confusion) {
  const names = [...authorized, UNKNOWN_LABEL];
  const isNumbered = names.length <= MOST_NUMBERED;
  const side = Math.max(SIDE, isNumbered ? 22 * names.length : Math.min(720, 9 * names.length));
  const step = side / names.length;
  const values = counts.flatMap((row, truth) => {
    const total = row.reduce((sum, count) => sum + count, 0);
    return row.flatMap((count, decision) => {
      const tip = plain(`${names[truth]} taken for ${names[decision]}: ${count} of ${total} bursts`);
      return count > 0 ? [{ truth, decision, share: count / total, text: percent(count / total), tip }] : [];
    });
  });
  const labelFontSize = Math.min(10, 0.9 * step);
  const color = {
    field: 'share',
    type: 'quantitative',
    scale: { domain: [0, 1], range: theme.shares, interpolate: 'lab' },
    legend: { title: 'Share of row', format: '%', gradientThickness: 10, gradientLength: 160 },
  };
  const numbers = {
    mark: { type: 'text', color: { expr: `datum.share > 0.6 ? '${theme.background}' : '${theme.ink}'` } },
    encoding: { text: { field: 'text' } },
  };
  return {
    title: panelTitle(title),
    width: side,
    height: side,
    view: { stroke: theme.frame },
    data: { values },
    encoding: {
      x: categoryAxis('decision', names, 'Decision', {
        labelFontSize,
        labelAngle: isNumbered ? labelAngleFor(names, step) : -90,
      }),
      y: categoryAxis('truth', names, 'Truth', { labelFontSize }),
      ...TIP,
    },
    layer: [{ mark: 'rect', encoding: { color } }, ...(isNumbered ? [numbers] : [])],
  };
}

/** Confusion matrices, in percent of each true label's bursts: Figure 8 of Huang et al. */
export function confusionChart(caption: Caption, runs: readonly (Confusion | Missing)[]): Chart {
  const theme = themeOf(caption);
  const panels = runs.map((run) =>
    'missing' in run ? emptyPanel(theme, run.title, run.missing, SIDE, SIDE) : confusionPanel(theme, run),
  );
  return figure(caption, panels, runs.length > 6 ? 4 : 2);
}
