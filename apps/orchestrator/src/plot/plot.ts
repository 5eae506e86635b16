import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import type { Chart } from '@radioprint/charts';
import { InputError } from '@radioprint/core';
import { findStudy, studyLabel } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { note, print } from '../output.js';
import type { FigureKind, FigureOptions, PlotOptions } from './command.js';
import { distanceFigure } from './distance-figure.js';
import type { Figure } from './figure.js';
import { bars, heatmap, lines, suitableKind } from './metric-figures.js';
import { confusion, roc, training } from './run-figures.js';
import { selectCells } from './selection.js';
import { tsneFigure } from './tsne-figure.js';

const FIGURES: Record<FigureKind, Figure> = {
  bars,
  lines,
  heatmap,
  confusion,
  tsne: tsneFigure,
  distances: distanceFigure,
  roc,
  training,
};

/** Vega is slow to load, so it waits until there is something to draw. */
const renderer = () => import('./render.js');

const FORMATS = new Map<string, (chart: Chart, svg: string) => string | Promise<Uint8Array>>([
  ['.svg', (_chart, svg) => svg],
  ['.png', async (_chart, svg) => (await renderer()).renderPng(svg)],
  ['.json', (chart) => `${JSON.stringify(chart)}\n`],
]);

function formatOf(path: string) {
  const format = FORMATS.get(extname(path).toLowerCase());
  if (format) return format;
  throw new InputError(`--out ${path} does not say what to write. End it in ${[...FORMATS.keys()].join(', ')}.`);
}

function checkOptions(kind: FigureKind, options: FigureOptions): void {
  const stray = (Object.keys(options) as (keyof FigureOptions)[]).find((name) => !FIGURES[kind].takes.includes(name));
  if (!stray) return;
  const kinds = Object.entries(FIGURES).flatMap(([name, { takes }]) => (takes.includes(stray) ? [name] : []));
  throw new InputError(`--${stray} does not apply to ${kind}. Leave it out, or choose --kind ${kinds.join(' or ')}.`);
}

export async function plot(reference: string, { kind, where, title, out, ...options }: PlotOptions): Promise<void> {
  out.forEach(formatOf);
  const { chart, stem } = await withDatabase(async (db) => {
    const study = await findStudy(db, reference);
    const name = study.revision > 1 ? studyLabel(study) : study.name;
    const request = { db, title: title ?? name, options, ...(await selectCells(db, study, where)) };
    kind ??= suitableKind(request);
    checkOptions(kind, options);
    return { chart: await FIGURES[kind].draw(request), stem: `${name}-${kind}` };
  });

  const svg = await (await renderer()).renderSvg(chart);
  note(chart.description!);
  for (const path of out.length > 0 ? out : [`${stem}.svg`, `${stem}.png`]) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await formatOf(path)(chart, svg));
    print(path);
  }
}
