// The columns of a query: what a run is, then its settings by path, then its metrics.
import { InputError, nearestName } from '@radioprint/core';
import type { CellRow, RunSource } from '@radioprint/store';
import { metricsOfStudy } from '../report/aggregate.js';
import { findPath } from '../report/filter.js';

/** A `text` field may hold lists too, and values of several types. */
export type FieldType = 'text' | 'integer' | 'number' | 'boolean';

export interface Field {
  name: string;
  type: FieldType;
}

export const RUN_FIELDS = {
  study: 'text',
  revision: 'integer',
  latest: 'boolean',
  simulated: 'boolean',
  imported: 'boolean',
  run: 'text',
  cell: 'integer',
  repeat: 'integer',
  status: 'text',
  reason: 'text',
  datasetHash: 'text',
  authorizedNames: 'text',
  unknownNames: 'text',
  addedNames: 'text',
  revokedNames: 'text',
} as const satisfies Record<string, FieldType>;

const MAX_FIELDS = 2000;

function flatten(path: string, value: unknown): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(path ? `${path}.${key}` : key, inner));
}

export function settingsOf({ axisValues: { variant }, settings }: CellRow) {
  // A cell's settings leave this default out.
  const { added, revoked } = (settings.split ?? {}) as Record<string, unknown>;
  const adaptation = (added ?? revoked) === undefined ? undefined : 'incremental';
  return flatten('', { adaptation, ...settings, variant }).filter(([, value]) => value !== undefined && value !== null);
}

const typeOf = (value: unknown): FieldType =>
  typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'boolean' : 'text';

export async function fieldsOf(source: RunSource) {
  const measured = new Set(source.metricNames);
  const metrics = [...new Set([...metricsOfStudy((name) => measured.has(name)), ...measured])].filter(
    (name) => !Object.hasOwn(RUN_FIELDS, name),
  );
  const types = new Map<string, FieldType>();
  for await (const cells of source.cells()) {
    for (const [path, value] of cells.flatMap(settingsOf)) {
      if (types.getOrInsert(path, typeOf(value)) !== typeOf(value)) types.set(path, 'text');
    }
    if (types.size + metrics.length > MAX_FIELDS) {
      throw new InputError(`These studies have over ${MAX_FIELDS} settings and metrics between them. Name fewer.`);
    }
  }
  const settings = [...types.keys()].filter((path) => !Object.hasOwn(RUN_FIELDS, path) && !metrics.includes(path));
  const groups = {
    settings: settings.sort().map((name): Field => ({ name, type: types.get(name)! })),
    metrics: metrics.map((name): Field => ({ name, type: 'number' })),
  };
  const ofRun = Object.entries(RUN_FIELDS).map(([name, type]): Field => ({ name, type }));
  return { ...groups, fields: [...ofRun, ...groups.settings, ...groups.metrics] };
}

/** Gives its place among the fields. */
export function findField(fields: Field[], typed: string): number {
  const names = fields.map((field) => field.name);
  const name = findPath(names, typed);
  if (name !== undefined) return names.indexOf(name);
  throw new InputError(
    `No run has a field "${typed}". Did you mean "${nearestName(typed, names)}"? \`query --limit 0\` lists them all.`,
  );
}
