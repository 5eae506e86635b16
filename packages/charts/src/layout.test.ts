import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { settingsLabel } from './labels.js';
import { arrange, arrangePart, groupsOn, isSurface } from './layout.js';

const along = (axis, values) => values.map((value) => ({ [axis]: value }));
const product = (...choices) =>
  choices
    .reduce((cells, options) => cells.flatMap((cell) => options.map((option) => ({ ...cell, ...option }))), [{}])
    .map((settings) => ({ settings }));
const axesOf = (cells) => [...new Set(cells.flatMap(({ settings }) => Object.keys(settings)))];
const lines = (cells, choices) => arrange(cells, axesOf(cells), { positions: 1, series: true }, choices);

const sizes = along('split.authorized', [5, 10, 21]);
const losses = [{ 'loss.kind': 'softmax' }, { 'loss.kind': 'aam', 'loss.s': 3 }];
const thresholds = along('detector.threshold', [0.1, 0.5, 0.9, 0.99, 0.999]);

test('a grid too large for a figure is held at first values, and keeps its condition and its methods', () => {
  const tenths = Array.from({ length: 10 }, (_, i) => (i + 1) / 10);
  const cells = product(
    sizes,
    along('training.learningRate', tenths),
    along('loss.m', tenths),
    along('variant', ['a', 'b']),
  );
  const part = arrangePart(cells, axesOf(cells), { positions: 1, series: true }, {}, 3);
  expect(part).toMatchObject({
    layout: { x: 'split.authorized', series: ['variant'], panels: [] },
    held: { 'training.learningRate': 0.1, 'loss.m': 0.1 },
    cells: new Array(6).fill({ settings: part.held }),
  });
});

describe('arranging axes', () => {
  test('methods are colours along the condition, and a field that follows from its kind is not an axis', () => {
    const cells = product(sizes, losses, along('detector.kind', ['ova', 'openmax']));
    expect(lines(cells)).toEqual({ x: 'split.authorized', series: ['loss.kind', 'detector.kind'], panels: [] });
  });

  test('what the colours cannot hold becomes panels', () => {
    const cells = product(sizes, losses, thresholds);
    expect(lines(cells)).toMatchObject({ series: ['detector.threshold'], panels: ['loss.kind'] });
    expect(lines(cells, { x: 'detector.threshold', series: ['split.authorized'] }).panels).toEqual(['loss.kind']);
  });

  test('only two swept settings of a method make a surface', () => {
    const surface = product(along('loss.s', [1, 2, 3]), along('loss.m', [0, 0.5, 1]));
    expect(isSurface(surface, axesOf(surface))).toBe(true);
    expect(isSurface(product(sizes, thresholds), ['split.authorized', 'detector.threshold'])).toBe(false);
  });

  test('numbers are put in order', () => {
    expect(groupsOn(product(along('seed', [10, 2, 5])), ['seed']).ticks).toEqual(['2', '5', '10']);
  });

  test('a figure that could not be read is refused', () => {
    const many = product(along('seed', [...Array(30).keys()]), along('loss.s', [...Array(30).keys()]));
    expect(() => lines(many)).toThrow('30 panels');
    expect(() => lines(many, { series: ['seed'] })).toThrow('30 colours');
    expect(() => lines(many, { x: 'seed', series: ['seed'] })).toThrow('two places');
  });

  test('no two cells of any part of a grid share a place', async () => {
    const grid = product(sizes.slice(1), losses, [{}, ...thresholds.slice(3)], along('variant', ['a', 'b']));
    await fc.assert(
      fc.property(fc.subarray(grid, { minLength: 1 }), fc.constantFrom(0, 1, 2), (cells, positions) => {
        const { x = [], y = [], series, panels } = arrange(cells, axesOf(grid), { positions, series: positions < 2 });
        expect(groupsOn(cells, [x, y, series, panels].flat()).labels).toHaveLength(cells.length);
      }),
      { seed: 1 },
    );
  });

  test('labels use the names in the paper', () => {
    const settings = { 'split.authorized': 5, 'loss.kind': 'aam', 'detector.kind': 'ova', 'detector.threshold': 0.9 };
    expect(settingsLabel(settings, Object.keys(settings))).toBe('AAMSoftmax + OvA, 5 authorized, δ = 0.9');
  });
});
