import { valueLabel } from '@radioprint/charts';
import { InputError, nearestName } from '@radioprint/core';
import type { AxisValues } from './aggregate.js';
import { valueText } from './axes.js';

interface Grid<Cell = { settings: AxisValues }> {
  axes: string[];
  cells: Cell[];
}

const MOST_LISTED = 20;
const listed = (items: string[]) => items.slice(0, MOST_LISTED).join(', ') + (items.length > MOST_LISTED ? ', …' : '');
const distinct = (items: string[]) => [...new Set(items)];

export function findAxis({ axes }: Pick<Grid, 'axes'>, typed: string): string {
  const found = findPath(axes, typed);
  if (found !== undefined) return found;
  const hint = axes.length ? `Did you mean "${nearestName(typed, axes)}"? It has ${axes.join(', ')}.` : 'It has none.';
  throw new InputError(`"${typed}" is not an axis of this study. ${hint}`);
}

/** Takes an axis's path, the end of it if only one ends so, or `loss` for `loss.kind`. */
export function findPath(axes: string[], typed: string): string | undefined {
  const name = typed.trim().toLowerCase();
  const tests = [
    (axis: string) => axis === name,
    (axis: string) => axis === `${name}.kind`,
    (axis: string) => axis.endsWith(`.${name}`),
  ];
  for (const test of tests) {
    const found = axes.filter((axis) => test(axis.toLowerCase()));
    if (found.length === 1) return found[0];
    if (found.length > 1) throw new InputError(`"${typed}" could be ${found.join(' or ')}. Give the whole path.`);
  }
  return undefined;
}

/** The values of `axis` that `typed` names, as `report` prints them. Letter case counts only where it has to. */
function findValues({ cells }: Grid, axis: string, typed: string): string[] {
  const values = cells.map(({ settings }) => settings[axis]).filter((value) => value !== undefined);
  const find = (text: string) =>
    values.find((value) => valueText(value) === text) ??
    values.find((value) =>
      typeof value === 'number'
        ? text !== '' && value === Number(text)
        : [valueText(value), valueLabel(axis, value)].some((name) => name.toLowerCase() === text.toLowerCase()),
    );
  // A name may have a comma in it.
  return (find(typed) === undefined ? typed.split(',') : [typed]).map((text) => {
    const value = find(text.trim());
    if (value !== undefined) return valueText(value);
    throw new InputError(`No cell has ${axis}=${text}. Its values are ${listed(distinct(values.map(valueText)))}.`);
  });
}

export function parseFilters(report: Grid, where: string[]): Map<string, string[]> {
  const filters = new Map<string, string[]>();
  for (const filter of where) {
    const [, key, value] = /^([^=]+)=(.+)$/s.exec(filter) ?? [];
    if (!key) throw new InputError(`--where takes axis=value, as in --where loss.kind=aam, not "${filter}".`);
    const axis = findAxis(report, key);
    filters.getOrInsert(axis, []).push(...findValues(report, axis, value));
  }
  return filters;
}

/** The cells that pass every `axis=value,value`. An axis says nothing of the cells that lack it. */
export function filterCells<Cell extends { settings: AxisValues }>(report: Grid<Cell>, where: string[]): Cell[] {
  const filters = [...parseFilters(report, where)];
  const cells = report.cells.filter(({ settings }) =>
    filters.every(([axis, values]) => !(axis in settings) || values.includes(valueText(settings[axis]))),
  );
  if (cells.length === 0) throw new InputError(`No cell has all of ${where.join(', ')}. Leave one of them out.`);
  return cells;
}
