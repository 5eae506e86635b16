import type { Chart } from '@radioprint/charts';
import { Error as ERRORS, logger, parse, View } from 'vega';
import { expressionInterpreter } from 'vega-interpreter';
import { compile } from 'vega-lite';
import { Handler } from 'vega-tooltip';

const tooltip = new Handler({ disableDefaultStyle: true });

/** Draws into a new element. Expressions are interpreted, because the Content-Security-Policy forbids `eval`. */
export async function draw(chart: Chart, font: string, zoom: number, signals: Record<string, unknown>) {
  const { spec } = compile({ ...chart, config: { ...chart.config, font, background: 'transparent', padding: 2 } });
  const container = document.createElement('div');
  // Vega only logs an error in its dataflow, and would go on to draw a part of the figure.
  const errors: unknown[] = [];
  const view = new View(parse(spec, undefined, { ast: true }), {
    container,
    renderer: 'svg',
    expr: expressionInterpreter,
    tooltip: tooltip.call,
    logger: logger(ERRORS, undefined, (_method, _level, [error]) => errors.push(error)),
  });
  for (const [name, value] of Object.entries(signals)) view.signal(name, value);
  await view.runAsync();
  if (errors.length > 0) {
    view.finalize();
    throw errors[0];
  }
  const svg = container.querySelector('svg')!;
  svg.style.width = `${zoom * Number(svg.getAttribute('width'))}px`;
  return { view, container };
}
