import type { AxisValues } from './aggregate.js';

export const sectionOf = (axis: string) => axis.split('.')[0];

export function valueText(value: unknown): string {
  if (value === undefined) return '';
  if (Array.isArray(value)) return value.map(valueText).join(', ') || 'none';
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const { kind, ...fields } = value as AxisValues;
  const named = Object.entries(fields).map(([key, field]) => `${key}=${valueText(field)}`);
  return [valueText(kind), ...named].join(' ').trim();
}

export const settingsText = (settings: AxisValues) => `(${valueText(settings) || 'the only cell'})`;

/** A column per axis, except that the fields of a loss, detector or network stand with its kind: "aam s=3 m=1". */
export function axisColumns(axes: string[]): { header: string[]; cellsOf: (settings: AxisValues) => string[] } {
  const header = [...new Set(axes.map((axis) => (axes.includes(`${sectionOf(axis)}.kind`) ? sectionOf(axis) : axis)))];
  const fieldsOf = (settings: AxisValues, section: string) =>
    axes
      .filter((axis) => sectionOf(axis) === section && axis in settings)
      .map((axis) => [axis.slice(section.length + 1), settings[axis]] as const);
  return {
    header,
    cellsOf: (settings) =>
      header.map((column) =>
        valueText(axes.includes(column) ? settings[column] : Object.fromEntries(fieldsOf(settings, column))),
      ),
  };
}
