import { basename } from 'node:path';
import { settingsLabel } from '@radioprint/charts';
import { readResults, type Database, type Study } from '@radioprint/store';
import type { CellSettings, DatasetSettings } from '@radioprint/study';
import { aggregate, type CellReport, type Report, type RunReport } from '../report/aggregate.js';
import { filterCells, parseFilters } from '../report/filter.js';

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
  const all = report.cells.map((cell, position) => ({
    ...cell,
    dataset: (results.cells[position].settings as unknown as CellSettings).dataset,
    runs: report.runs.slice(firstRun, (firstRun += cell.planned)),
  }));
  const cells = filterCells({ axes: report.axes, cells: all }, where);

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
