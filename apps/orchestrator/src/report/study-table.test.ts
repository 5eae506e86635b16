import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { describeWith } from '../../../../testing/requirements.js';
import { scratchFolder } from '../../../../testing/scratch.js';
import { formatTable } from './index.js';
import { metricText } from './numbers.js';
import { tableOf } from './study-table.js';
import { TABLE_WRITERS } from './tables.js';

/** Each cell is [authorized, variant, the value of each metric in both repeats]. */
function table(cells, options = {}) {
  const stored = cells.map(([authorized, variant, metrics], position) => ({
    position,
    axisValues: { 'split.authorized': authorized, variant },
    split: `${authorized}`,
    ...{ planned: 2, succeeded: 2, diverged: 0, failed: 0 },
    values: (name) => (name in metrics ? [metrics[name], metrics[name]] : []),
  }));
  const study = { name: 's', revision: 1, fingerprint: '', axes: ['split.authorized', 'variant'] };
  return tableOf(study, { measured: Object.keys(cells[0][2]), cells: stored }, options);
}

const CELLS = [
  [5, 'a', { f1: 0.83, falseAcceptRate: 1, falseRejectRate: 0 }],
  [5, 'b', { f1: 0.9001, falseAcceptRate: 0.2, falseRejectRate: 0.1 }],
  [5, 'c', { f1: 0.9004, falseAcceptRate: 0.3, falseRejectRate: 0.1 }],
  [8, 'a', { f1: 0.7, falseAcceptRate: 0.4, falseRejectRate: 0.1 }],
  [8, 'b', { f1: 0.1, falseAcceptRate: 0, falseRejectRate: 1 }],
];

test('the best is found among cells on the same splits, with ties, and low for errors', () => {
  expect(table(CELLS).cells.map((cell) => cell.best)).toEqual([
    [],
    ['f1', 'falseAcceptRate'],
    ['f1'],
    ['f1'],
    ['falseAcceptRate'],
  ]);
  expect(formatTable(table(CELLS), 'latex')).toContain('5 & c & 2 of 2 & \\textbf{0.900 $\\pm$ 0.000} & 0.300');
});

test('false accepts stand beside F1, and cells that accept or reject everything are marked under any metrics', () => {
  expect(formatTable(table(CELLS), 'table')).toMatch(
    /f1 +falseAcceptRate.*0\.830 ± 0\.000 †.*0\.100 ± 0\.000 ‡.*† accepts/s,
  );
  const extremes = table(CELLS, { metrics: 'f1' }).cells.map((cell) => cell.extreme);
  expect(extremes).toEqual(['accepts-everything', null, null, null, 'rejects-everything']);
});

test('a changed set has its own headline, in which a shorter time is better', () => {
  const { cells, metrics } = table(
    [0.000123456, 1234.5].map((time, i) => [5, `${i}`, { accuracy: 1, adaptationSeconds: time, revokedAcceptRate: i }]),
  );
  expect(cells.map((cell) => cell.best)).toEqual([
    ['accuracy', 'revokedAcceptRate', 'adaptationSeconds'],
    ['accuracy'],
  ]);
  expect(metrics).toContain('revokedAcceptRate');
  expect([0.000123456, 1234.5, 2].map((time) => metricText('adaptationSeconds', time))).toEqual([
    '0.000123',
    '1230',
    '2.00',
  ]);
});

test('the headline has the rate of each change that is made, and F1 if some cell makes none', () => {
  const changed = (rates) => [5, 'changed', { accuracy: 1, adaptationSeconds: 1, ...rates }];
  const ratesOf = (...cells) => table(cells).metrics.filter((name) => /AcceptRate|f1/.test(name));
  const both = { addedAcceptRate: 1, revokedAcceptRate: 0 };
  expect(ratesOf(changed(both))).toEqual(Object.keys(both));
  expect(ratesOf(changed({ addedAcceptRate: 1 }))).toEqual(['addedAcceptRate']);
  expect(ratesOf(changed({}), CELLS[0])).toEqual(['f1', 'falseAcceptRate']);
});

test('CSV gives the n of each mean, which may be less than that of its cell', () => {
  const [header, row] = formatTable(table(CELLS, { metrics: 'f1,auroc' }), 'csv').split('\n');
  expect([header, row].map((line) => line.split(',').slice(-2))).toEqual([
    ['f1.n', 'auroc.n'],
    ['2', '0'],
  ]);
});

test('a filtered pivot has a gap where the grid has no cell', () => {
  const options = { metrics: 'f1', rows: 'variant,metric', where: ['variant=a,c'] };
  expect(formatTable(table(CELLS, options), 'markdown').split('\n').slice(2, 6)).toEqual([
    '| variant | metric | 5 | 8 |',
    '| --- | --- | --- | --- |',
    '| a | f1 | 0.830 ± 0.000 † | 0.700 ± 0.000 |',
    '| c | f1 | **0.900 ± 0.000** |  |',
  ]);
  expect(formatTable(table(CELLS, options), 'csv')).toContain('\nc,f1,,2,0.9004,0,0.9004,0.9004,,,,,,,');
  expect(() => table(CELLS, { rows: 'variant', columns: 'variant' })).toThrow('both');
  expect(() => table(CELLS, { columns: 'varient' })).toThrow('Did you mean "variant"');
});

test('any pivot shows each metric of each cell once', async () => {
  const order = fc.shuffledSubarray(['authorized', 'variant', 'metric']);
  const property = fc.property(order, fc.nat(3), (axes, cut) => {
    const options = { metrics: 'f1,eer', rows: axes.slice(0, cut).join(), columns: axes.slice(cut).join() };
    const entries = table(CELLS, options).layout.rows.flatMap((row) => row.entries.filter(Boolean));
    expect(entries.map(({ cell, metric }) => cell + metric).sort()).toEqual(
      CELLS.flatMap((_, i) => [`${i}eer`, `${i}f1`]),
    );
  });
  await fc.assert(property, { seed: 1 });
});

describeWith('pdflatex with booktabs', spawnSync('kpsewhich', ['booktabs.sty']).status === 0)('LaTeX', () => {
  const folder = scratchFolder();

  test('it compiles, whatever the names and however long the table', async () => {
    const awkward = [
      '[a]',
      '*b',
      '\\input{x} 5% a_b & $ # ^ ~ "q" --',
      'Müller Łódź Việt þ',
      'α≤β 中文 Жук 📡',
      'a\n\nb\x1b',
    ];
    const everyCharacter = Array.from({ length: 0x400 }, (_, code) => String.fromCodePoint(code));
    const random = await fc.sample(fc.string({ unit: 'binary' }), { seed: 1, numRuns: 300 });
    const tables = [
      formatTable(table([...CELLS, ...awkward.map((name) => [9, name, CELLS[1][2]])], { columns: 'variant' }), 'latex'),
      TABLE_WRITERS.latex({
        title: awkward.join(),
        header: awkward.slice(0, 1),
        rows: [...awkward, ...everyCharacter, ...random].map((name) => [name]),
      }),
    ];
    const preamble = '\\documentclass{article}\\usepackage{booktabs}\\begin{document}\\listoftables';
    writeFileSync(join(folder, 'paper.tex'), [preamble, ...tables, '\\end{document}'].join('\n'));
    // The second pass reads the captions back.
    for (let pass = 0; pass < 2; pass++) {
      const { status, stdout } = spawnSync('pdflatex', ['-interaction=nonstopmode', '-halt-on-error', 'paper.tex'], {
        cwd: folder,
        encoding: 'latin1',
      });
      expect([status, stdout.slice(-600)]).toEqual([0, expect.stringContaining('Output written on paper.pdf')]);
    }
  });
});
