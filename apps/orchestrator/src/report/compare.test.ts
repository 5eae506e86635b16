import { describe, expect, test } from '@jest/globals';
import { compareCells } from './compare.js';
import { textTable } from './layout.js';
import { pivot } from './pivot.js';

/** A report whose cells are [settings, F1 of each repeat]. The split depends on the authorized count and the repeat. */
function reportOf(...cells) {
  return {
    study: 's',
    revision: 1,
    axes: [...new Set(cells.flatMap(([settings]) => Object.keys(settings)))],
    cells: cells.map(([settings, f1s]) => ({
      settings,
      planned: f1s.length,
      n: f1s.filter((f1) => f1 !== null).length,
      metrics: { f1: { mean: f1s[0], std: null } },
      best: [],
    })),
    runs: cells.flatMap(([settings, f1s]) =>
      f1s.map((f1, repeat) => ({
        settings,
        repeat,
        split: `${settings['split.authorized']}/${repeat}`,
        metrics: { f1 },
      })),
    ),
  };
}

const report = reportOf(
  [{ 'split.authorized': 5, 'loss.kind': 'softmax' }, [0.5, 0.25, 0.5]],
  [{ 'split.authorized': 5, 'loss.kind': 'aam', 'loss.s': 3 }, [0.75, 0.75, null]],
  [{ 'split.authorized': 8, 'loss.kind': 'softmax' }, [0.75, 0.75, 0.75]],
  [{ 'split.authorized': 8, 'loss.kind': 'aam', 'loss.s': 3 }, [0.5, 0.75, 0.25]],
);
const compare = (...terms) => compareCells(report, report, terms, ['f1']);

describe('compare', () => {
  test.each(['loss.kind=softmax', 'loss=softmax', 'kind=softmax', 'softmax'])(
    '%s pairs each cell with its own baseline, on shared repeats',
    (term) => {
      expect(compare(term).comparisons).toMatchObject([
        { baseline: { 'split.authorized': 5 }, planned: 3, n: 2, mean: 0.75, baselineMean: 0.375, difference: 0.375 },
        { baseline: { 'split.authorized': 8 }, planned: 3, n: 3, difference: -0.25, wilcoxonP: 0.5, wilcoxonHolmP: 1 },
      ]);
    },
  );

  test('it says what the intervals cover, and when there are too few repeats', () => {
    expect(compare('softmax').notes.join(' ')).toMatch(/this one dataset.*Too few repeats: with 3.*takes 7/);
    const seven = reportOf([{ variant: 'a' }, Array(7).fill(0)], [{ variant: 'b' }, Array(7).fill(1)]);
    expect(compareCells(seven, seven, ['a'], ['f1']).notes.join(' ')).not.toContain('Too few');
  });

  test('it refuses to pair runs whose splits differ', () => {
    expect(() => compare('split.authorized=5')).toThrow('their splits differ');
  });

  test('a baseline that fits no cell lists the choices', () => {
    expect(() => compare('loss=cosface')).toThrow('loss.kind=softmax|aam');
  });

  test("another study's cells are matched by their axes", () => {
    const other = reportOf([{ 'split.authorized': 8 }, [1, 1]], [{ 'split.authorized': 5 }, [0, 0]]);
    expect(compareCells(report, other, [], ['f1']).comparisons.map((row) => row.difference)).toEqual([
      0.375, 0.75, -0.25, -0.375,
    ]);
  });
});

test('a pivot has a column per value, and marks cells with missing runs', () => {
  const layout = pivot(report, ['f1'], { columns: 'split.authorized' });
  expect(textTable({ ...report, layout })).toMatchObject({
    header: ['loss', 'metric', '5', '8'],
    rows: [
      ['softmax', 'f1', '0.500', '0.750'],
      ['aam s=3', 'f1', '0.750 (2 of 3)', '0.500'],
    ],
  });
});
