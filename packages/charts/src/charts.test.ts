import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { matrixFromRows } from '@radioprint/core';
import * as vega from 'vega';
import { compile } from 'vega-lite';
import { logDensities } from './distance-chart.js';
import {
  confusionChart,
  distanceChart,
  embeddingChart,
  heatMap,
  metricChart,
  rocChart,
  trainingChart,
} from './index.js';

const caption = { title: 'A study', notes: ['Simulated data.'] };

/** The SVG and its texts. A warning from Vega-Lite or Vega fails the test. */
async function draw(chart) {
  const complaints = [];
  const logger = vega.logger(vega.Warn, undefined, (_method, _level, message) => complaints.push([...message]));
  const svg = await new vega.View(vega.parse(compile(chart, { logger }).spec), { renderer: 'none', logger }).toSVG();
  expect(complaints).toEqual([]);
  const unescape = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  return { svg, texts: [...svg.matchAll(/>([^<]+)<\/(?:text|tspan)>/g)].map(([, text]) => unescape(text)) };
}

const cell = (settings, mean, n = 3) => ({
  settings,
  planned: 3,
  metrics: { f1: { n, mean, std: n > 1 ? 0.1 : null, ci95: n > 1 ? [mean - 0.25, mean + 0.25] : null } },
});
const cells = [
  cell({ seed: 1, variant: 'a' }, 0.5),
  cell({ seed: 2, variant: 'a' }, null, 0),
  cell({ seed: 1, variant: 'b' }, 0.875, 2),
  cell({ seed: 2, variant: 'b' }, 0.25, 1),
];
const layout = { x: 'seed', series: ['variant'], panels: [] };

describe('charts of metrics', () => {
  test.each(['bars', 'lines'])('%s mark the cells with missing runs, and draw no value as nothing', async (mark) => {
    const { svg, texts } = await draw(metricChart(caption, cells, layout, { mark, metrics: ['f1'], error: 'std' }));
    expect(texts).toEqual(expect.arrayContaining(['Macro F1', 'a', 'b', 'n/a', 'n=2', 'n=1', 'Simulated data.']));
    expect(svg.match(/aria-roledescription="(bar|point)"/g)).toHaveLength(3);
  });

  test('a line joins the cells of a series, and breaks where one has no value', async () => {
    const row = [0.5, 0.6, null, 0.7, 0.8].map((mean, seed) => cell({ seed, variant: 'a' }, mean, mean ? 3 : 0));
    const { svg } = await draw(metricChart(caption, row, layout, { mark: 'lines', metrics: ['f1'], error: 'std' }));
    const [, path] = /aria-roledescription="line mark" d="(.+?)"/.exec(svg);
    expect(path.match(/[ML]/g).join('')).toBe('MLML');
  });

  test('error bars show the chosen spread, within 0 and 1', () => {
    const spreads = (error) =>
      metricChart(caption, cells, layout, { mark: 'bars', metrics: ['f1'], error }).concat[0].data.values.map(
        ({ low, high }) => [low, high],
      );
    expect(spreads('std')).toEqual([
      [0.4, 0.6],
      [null, null],
      [0.775, 0.975],
      [null, null],
    ]);
    expect(spreads('ci95')[2]).toEqual([0.625, 1]);
  });

  describe('of times', () => {
    const timed = [0, 0.02, 3, 450].map((mean, seed) => cell({ seed: seed >> 1, variant: 'ab'[seed % 2] }, mean));

    test.each(['bars', 'lines'])('%s have a logarithmic axis that holds every mark', async (mark) => {
      const chart = metricChart(caption, timed, layout, { mark, metrics: ['f1'], error: 'std', times: ['f1'] });
      const { encoding, data } = chart.concat[0];
      expect(encoding.y.scale).toMatchObject({ type: 'log', domain: [0.01, 1000] });
      expect(data.values.map(({ low, mean, high }) => [low, mean, high])).toEqual([
        [0.01, 0.01, 0.1],
        [0.01, 0.02, 0.02 + 0.1],
        [2.9, 3, 3.1],
        [449.9, 450, 450.1],
      ]);
      const { svg, texts } = await draw(chart);
      expect(texts).toEqual(expect.arrayContaining(['0.01', '1', '1000']));
      expect(svg).not.toMatch(/NaN|Infinity/);
    });

    test('a heat map colours by the logarithm, and prints three digits', async () => {
      const chart = heatMap(caption, timed, { ...layout, y: 'variant', series: [] }, ['f1'], ['f1']);
      expect(chart.concat[0].layer[1].encoding.color.scale).toMatchObject({ type: 'log', domain: [0.02, 450] });
      expect((await draw(chart)).texts).toEqual(expect.arrayContaining(['0', '0.02', '3', '450']));
    });
  });

  test('the dark theme leaves no dark ink, and a page may hold the title', async () => {
    const dark = { ...caption, theme: 'dark', pageWidth: 900 };
    const { svg, texts } = await draw(
      metricChart(dark, cells, layout, { mark: 'bars', metrics: ['f1'], error: 'std' }),
    );
    expect(svg).not.toMatch(/#222222|#595959|"#000(000)?"/);
    expect(texts).not.toContain(caption.title);
  });

  test('a heat map prints each mean', async () => {
    const { texts } = await draw(heatMap(caption, cells, { ...layout, y: 'variant', series: [] }, ['f1']));
    expect(texts).toEqual(expect.arrayContaining(['0.500', '0.875', 'n=2', 'n/a']));
  });
});

describe('charts of single runs', () => {
  const missing = { title: 'Other', missing: 'No result: diverged' };

  test('a confusion matrix shows shares of rows, and never rounds an error away', async () => {
    const counts = [
      [999, 0, 1],
      [0, 0, 0],
      [30, 0, 10],
    ];
    const { texts } = await draw(confusionChart(caption, [{ title: '', authorized: ['a', 'b'], counts }, missing]));
    expect(texts).toEqual(expect.arrayContaining(['>99', '<1', '75', '25', '(unknown)', missing.missing]));
  });

  test("densities are SciPy's", () => {
    const { density } = JSON.parse(readFileSync(new URL('testing/references.json', import.meta.url), 'utf8'));
    const [ours] = logDensities([density.distances]).densities;
    density.expected.forEach((value, i) => expect(ours[40 * i]).toBeCloseTo(value, 9));
  });

  test.each([
    ['100.0', [1, 2, 3, 4]],
    ['0.0', [1000, 2000]],
  ])('the overlap of intra and open distances is %s%% for %j', async (overlap, open) => {
    const distances = { title: '', measure: 'Distance', intra: [1, 2, 3, 4], inter: [0, 1e5, NaN], open };
    const { texts } = await draw(distanceChart(caption, 'a', [distances, missing]));
    expect(texts).toEqual(expect.arrayContaining([`Intra and open overlap by ${overlap}%`, 'Intra: a']));
  });

  test('with no unknown bursts there is no open curve and no overlap', async () => {
    const chart = distanceChart(caption, 'a', [{ title: '', measure: '', intra: [0, 0], inter: [1], open: [] }]);
    expect(new Set(chart.concat[0].data.values.map((row) => row.series))).toEqual(new Set([0, 1]));
    expect((await draw(chart)).svg).not.toMatch(/overlap|NaN/);
  });

  test('a long ROC curve is thinned, and keeps its ends and its corner', async () => {
    const steps = Array.from({ length: 20_001 }, (_, i) => i / 20_000);
    const point = (falseAccept, trueAccept) => ({ falseAccept, trueAccept, correctAccept: trueAccept });
    const points = [...steps.map((step) => point(0, step)), ...steps.map((step) => point(step, 1))];
    const chart = rocChart(caption, [{ settings: {}, points }], { series: [], panels: [] });
    const { values } = chart.concat[0].data;
    expect(values.length).toBeLessThan(4100);
    for (const kept of [point(0, 0), point(0, 1), point(1, 1)])
      expect(values).toContainEqual(expect.objectContaining(kept));
    await draw(chart);
  });

  test('a training of one epoch is still seen', async () => {
    const curves = [{ settings: {}, points: [{ epoch: 1, loss: 2, accuracy: 0.5 }] }];
    expect((await draw(trainingChart(caption, curves, { series: [], panels: [] }))).svg).toContain('mark-symbol');
  });
});

test("users' names stay text", async () => {
  const names = ['constructor', 'if', '__proto__', '<script>&', `"]+'\\`, 'datum.value', 'bell\u0007\u2028'];
  const labels = names.map((_, i) => i);
  const charts = [
    confusionChart(caption, [{ title: '', authorized: names, counts: [labels] }]),
    embeddingChart(
      caption,
      [{ title: '', authorized: names, labels, points: matrixFromRows(labels.map((i) => [i, i])) }],
      1,
    ),
    metricChart(
      caption,
      names.map((variant) => cell({ variant }, 0.5)),
      { series: ['variant'], panels: [] },
      { mark: 'bars', metrics: ['f1'], error: 'std' },
    ),
  ];
  for (const chart of charts) {
    const { svg, texts } = await draw(chart);
    expect(texts).toEqual(expect.arrayContaining([...names.slice(0, -1), 'bell\uFFFD\uFFFD']));
    expect(svg).not.toContain('<script');
  }
});
