import type { Caption, Chart } from '@radioprint/charts';
import { messageOf } from '@radioprint/core';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { View } from 'vega';
import { useTheme } from '../theme.js';
import { Empty, Loading } from './states.js';

/** The figures are made for print, where type is smaller. */
const ZOOM = 1.15;
const WIDTH_STEP_PX = 16;

const loadVega = () => import('./draw.js');

/** Vega is most of the dashboard's code. A page with a chart fetches it while its data is on the way. */
export const useVegaSoon = () => useEffect(() => void loadVega().catch(() => undefined), []);

interface FigureProps {
  title: string;
  /** Must keep its identity while its data does, or the figure is drawn again. */
  chartFor: (caption: Caption) => Chart;
  /** Values of Vega signals, which change the figure in place. */
  signals?: Record<string, unknown>;
}

export function Figure({ title, chartFor, signals = {} }: FigureProps) {
  const theme = useTheme();
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [drawn, setDrawn] = useState<{ view?: View; problem?: string }>();
  const currentSignals = useEffectEvent(() => signals);

  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setWidth(contentRect.width - (contentRect.width % WIDTH_STEP_PX)),
    );
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (width === 0) return;
    const element = frame.current!;
    let isWanted = true;
    const drawing = loadVega().then(({ draw }) => {
      const chart = chartFor({ title, notes: [], theme, pageWidth: width / ZOOM });
      return draw(chart, getComputedStyle(element).fontFamily, ZOOM, currentSignals());
    });
    drawing.then(
      ({ view, container }) => isWanted && (element.replaceChildren(container), setDrawn({ view })),
      (error: unknown) => isWanted && (element.replaceChildren(), setDrawn({ problem: messageOf(error) })),
    );
    return () => {
      isWanted = false;
      drawing.then(({ view }) => view.finalize()).catch(() => undefined);
    };
  }, [chartFor, title, theme, width]);

  useEffect(() => {
    for (const [name, value] of Object.entries(signals)) void drawn?.view?.signal(name, value).runAsync();
  }, [drawn, signals]);

  return (
    <figure aria-label={title}>
      {!drawn && <Loading text="Drawing…" />}
      {drawn?.problem && <Empty title="This cannot be drawn">{drawn.problem}</Empty>}
      <div ref={frame} className="figure" />
    </figure>
  );
}
