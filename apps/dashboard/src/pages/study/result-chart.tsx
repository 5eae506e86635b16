import type { Answer } from '@radioprint/api';
import {
  arrangePart,
  axisTitle,
  freeAxes,
  heatMap,
  isSurface,
  isSweep,
  metricChart,
  type Caption,
} from '@radioprint/charts';
import { messageOf } from '@radioprint/core';
import { useMemo } from 'react';
import { useRead } from '../../api.js';
import { Segments, Select } from '../../components/controls.js';
import { Figure, useVegaSoon } from '../../components/figure.js';
import { Card, Notes } from '../../components/frame.js';
import { Empty, Loaded } from '../../components/states.js';
import { cellLabel, count } from '../../format.js';
import { following, useSelection, type StudyProps } from './selection.js';

const KINDS = { bars: 'Bars', lines: 'Lines', heatmap: 'Heat map' };
type Kind = keyof typeof KINDS;

const MOST_CELLS = 2000;
const MOST_PANELS = 12;
const SPREADS = { std: 'the standard deviation', ci95: 'its 95% interval' };

interface Wishes {
  kind?: Kind;
  x?: string;
  y?: string;
  error: keyof typeof SPREADS;
}

/** Chooses as `radioprint plot` does, except that a grid too large for one figure is shown in part. */
function compose({ items, ...page }: Answer<'/studies/:study/cells'>, axes: string[], wishes: Wishes) {
  const free = freeAxes(items, axes);
  const metrics = page.metrics.map(({ name }) => name);
  const times = page.metrics.filter(({ isTime }) => isTime).map(({ name }) => name);
  const isMap = free.length > 1 && (wishes.kind ? wishes.kind === 'heatmap' : isSurface(items, axes));
  const x = free.find((axis) => axis === wishes.x);
  const y = free.find((axis) => isMap && axis === wishes.y && axis !== x);
  const shape = isMap ? ({ positions: 2, series: false } as const) : ({ positions: 1, series: true } as const);
  const along = (across?: string) =>
    arrangePart(items, axes, shape, { x: across, y }, Math.max(1, MOST_PANELS / metrics.length));
  const usual = along(x);
  // More variants than there are colours still fit side by side.
  const { cells, layout, held } = !x && !isMap && 'variant' in usual.held ? along('variant') : usual;
  const mark = wishes.kind === 'lines' || (!wishes.kind && isSweep(cells, layout)) ? 'lines' : 'bars';
  const surface = layout.x && layout.y ? { ...layout, x: layout.x, y: layout.y } : undefined;
  const chartFor = (caption: Caption) =>
    surface
      ? heatMap(caption, cells, surface, metrics, times)
      : metricChart(caption, cells, layout, { mark, metrics, times, error: wishes.error });
  return { kind: surface ? 'heatmap' : mark, free, layout, held, chartFor };
}

export function ResultChart({ study }: StudyProps) {
  const { view, selection, error } = useSelection();
  const query = { ...selection, limit: MOST_CELLS };
  const cells = useRead('/studies/:study/cells', { study: study.label }, query, following(study));
  const [kind, x, y] = [view.oneOf('chart', Object.keys(KINDS) as Kind[]), view.text('x'), view.text('y')];
  const { data } = cells;
  useVegaSoon();

  const figure = useMemo(() => {
    if (!data || data.items.every((cell) => cell.n === 0)) return 'A chart appears when the first run has a result.';
    if (data.total > MOST_CELLS) return `A chart takes up to ${count(MOST_CELLS)} cells. Filter the study.`;
    try {
      return compose(data, study.axes, { kind, x, y, error });
    } catch (problem) {
      return messageOf(problem);
    }
  }, [data, study.axes, kind, x, y, error]);

  const keepingPage = (values: Record<string, string>) => view.set({ ...values, offset: view.count('offset') });
  const actions = typeof figure !== 'string' && (
    <>
      {(['x', 'y'] as const).map(
        (side) =>
          figure.free.length > 1 &&
          figure.layout[side] && (
            <Select
              key={side}
              label={side === 'x' ? 'Across' : 'Up'}
              value={figure.layout[side]}
              choices={figure.free.map((axis) => ({ value: axis, label: axisTitle(axis) }))}
              onChange={(axis) => keepingPage({ [side]: axis, ...(side === 'y' && axis === x && { x: '' }) })}
            />
          ),
      )}
      <Segments
        label="Kind of chart"
        value={figure.kind}
        choices={Object.entries(KINDS).flatMap(([value, label]) =>
          value === 'heatmap' && figure.free.length < 2 ? [] : { value, label },
        )}
        onChange={(chart) => keepingPage({ chart })}
      />
    </>
  );
  const spread = typeof figure !== 'string' && figure.kind === 'heatmap' ? '' : `, with ${SPREADS[error]}`;
  return (
    <Card
      title="Chart"
      hint={study.repeats > 1 ? `Mean of ${study.repeats} repeats${spread}.` : 'One repeat.'}
      actions={actions}
    >
      <Loaded query={cells}>
        {() =>
          typeof figure === 'string' ? (
            <Empty title="Nothing to draw">{figure}</Empty>
          ) : (
            <>
              <Figure title={`Results of ${study.name}`} chartFor={figure.chartFor} />
              {Object.keys(figure.held).length > 0 && (
                <Notes
                  notes={[`Only ${cellLabel(figure.held)} is drawn. The filters choose another part of the grid.`]}
                />
              )}
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
