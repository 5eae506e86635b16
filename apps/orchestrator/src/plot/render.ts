import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Chart } from '@radioprint/charts';
import opentype from 'opentype.js';
import * as vega from 'vega';
import { compile } from 'vega-lite';

/** Of the SVG's 96 pixels an inch, which makes 288. */
const PNG_ZOOM = 3;
const MOST_PNG_PIXELS = 40e6;

const FONT_FILES = ['400Regular', '700Bold'].map((weight) =>
  createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${weight}/Arimo_${weight}.ttf`),
);
const [regular, bold] = FONT_FILES.map((file) => opentype.parse(readFileSync(file), { lowMemory: true }));

interface TextItem {
  fontSize?: number;
  fontWeight?: string | number;
  limit?: number;
}

// With no canvas, Vega guesses each text's width from its length, which leaves wide gaps and cuts labels that fit.
function textWidth({ fontSize = 11, fontWeight }: TextItem, text: string | number | null): number {
  const font = fontWeight === 'bold' ? bold : regular;
  const advance = (character: string) =>
    font.charToGlyphIndex(character) ? font.charToGlyph(character).advanceWidth / font.unitsPerEm : 1;
  return fontSize * [...String(text ?? '')].reduce((width, character) => width + advance(character), 0);
}
(vega as unknown as { textMetrics: { width: typeof textWidth } }).textMetrics.width = textWidth;

export async function renderSvg(chart: Chart): Promise<string> {
  // Vega only logs an error in its dataflow, and would go on to draw a part of the figure.
  const errors: unknown[] = [];
  const logger = vega.logger(vega.Error, undefined, (_method, _level, [error]) => errors.push(error));
  const view = new vega.View(vega.parse(compile(chart).spec), { renderer: 'none', logger });
  const svg = await view.toSVG().finally(() => view.finalize());
  if (errors.length > 0) throw errors[0];
  return svg;
}

export async function renderPng(svg: string): Promise<Uint8Array> {
  const { Resvg } = await import('@resvg/resvg-js');
  // The machine's own fonts are a last resort, for names in a script that ours lacks.
  const loadSystemFonts = [...new Set(svg)].some(
    (character) => character > ' ' && !regular.charToGlyphIndex(character),
  );
  const font = { fontFiles: FONT_FILES, defaultFontFamily: 'Arimo', loadSystemFonts };
  const [width, height] = /width="(.+?)" height="(.+?)"/.exec(svg)!.slice(1).map(Number);
  const zoom = Math.min(PNG_ZOOM, Math.sqrt(MOST_PNG_PIXELS / (width * height)));
  return new Resvg(svg, { font, fitTo: { mode: 'zoom', value: zoom } }).render().asPng();
}
