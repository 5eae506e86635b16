import { basename } from 'node:path';
import { settingsLabel, valueLabel } from '@radioprint/charts';
import { InputError, nearestName } from '@radioprint/core';
import { readResults, type Database, type Study } from '@radioprint/store';
import type { CellSettings, DatasetSettings } from '@radioprint/study';
import { aggregate, type CellReport, type Report, type RunReport } from '../report/aggregate.js';
import { valueText } from '../report/axes.js';

export interface ChosenCell extends CellReport {
  dataset: DatasetSettings;
  /** By repeat. */
  runs: RunReport[];
}

/** The cells that a figure shows. */
export interface Selection {
  report: Report;
  cells: ChosenCell[];
  /** Says which data and which part of the study this is. */
  origin: string;
}

const MOST_LISTED = 20;
const listed = (items: string[]) => items.slice(0, MOST_LISTED).join(', ') + (items.length > MOST_LISTED ? ', …' : '');
const distinct = (items: string[]) => [...new Set(items)];

/** Takes an axis's path, the end of it if only one ends so, or `loss` for `loss.kind`. */
export function findAxis({ axes }: Report, typed: string): string {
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
  const hint = axes.length ? `Did you mean "${nearestName(typed, axes)}"? It has ${axes.join(', ')}.` : 'It has none.';
  throw new InputError(`"${typed}" is not an axis of this study. ${hint}`);
}

/** The values of `axis` that `typed` names, as `report` prints them. Letter case counts only where it has to. */
function findValues({ cells }: Report, axis: string, typed: string): string[] {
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

function parseFilters(report: Report, where: string[]): Map<string, string[]> {
  const filters = new Map<string, string[]>();
  for (const filter of where) {
    const [, key, value] = /^([^=]+)=(.+)$/s.exec(filter) ?? [];
    if (!key) throw new InputError(`--where takes axis=value, as in --where loss.kind=aam, not "${filter}".`);
    const axis = findAxis(report, key);
    filters.getOrInsert(axis, []).push(...findValues(report, axis, value));
  }
  return filters;
}

function describeData(datasets: DatasetSettings[]): string {
  const fleets = datasets.filter((dataset) => 'simulate' in dataset);
  const recordings = datasets.flatMap((dataset) =>
    'simulate' in dataset ? [] : 'name' in dataset ? dataset.name : basename(dataset.path),
  );
  const levels = distinct(fleets.map(({ snrDb }) => `${snrDb}`));
  const simulated = `Simulated data: ${distinct(fleets.map((fleet) => fleet.simulate)).join(', ')} at ${listed(levels)} dB.`;
  const recorded = `${fleets.length ? 'Other data' : 'Data'}: ${listed(distinct(recordings))}.`;
  return [fleets.length ? simulated : [], recordings.length ? recorded : []].flat().join(' ');
}

export async function selectCells(db: Database, study: Study, where: string[]): Promise<Selection> {
  const results = await readResults(db, study.id);
  const report = aggregate(study, results);
  const filters = parseFilters(report, where);

  let firstRun = 0;
  const cells = report.cells
    .map((cell, position) => ({
      ...cell,
      dataset: (results.cells[position].settings as unknown as CellSettings).dataset,
      runs: report.runs.slice(firstRun, (firstRun += cell.planned)),
    }))
    // An axis says nothing of the cells that lack it: a choice of OvA's threshold keeps OpenMAX.
    .filter(({ settings }) =>
      [...filters].every(([axis, values]) => !(axis in settings) || values.includes(valueText(settings[axis]))),
    );
  if (cells.length === 0) throw new InputError(`No cell has all of ${where.join(', ')}. Leave one of them out.`);

  const pinned = report.axes.filter((axis) => filters.get(axis)?.length === 1);
  const part = settingsLabel(
    Object.assign({}, ...cells.map((cell) => cell.settings)) as CellReport['settings'],
    pinned,
  );
  return { report, cells, origin: describeData(cells.map((cell) => cell.dataset)) + (part && ` Only ${part}.`) };
}

export const whyMissing = ({ status }: RunReport) =>
  status === 'diverged' || status === 'failed' ? status : 'not finished';

/** Nothing, if every run has a result. */
export function describeMissing(runs: RunReport[]): string[] {
  const reasons = runs.filter((run) => run.status !== 'succeeded').map(whyMissing);
  if (reasons.length === 0) return [];
  const counts = distinct(reasons).map((reason) => `${reasons.filter((other) => other === reason).length} ${reason}`);
  return [`Incomplete: no result for ${reasons.length} of ${runs.length} runs (${counts.join(', ')}).`];
}
