import type { Plan, StudySource } from '@radioprint/api';
import { InputError } from '@radioprint/core';
import { simulateFleet } from '@radioprint/dsp';
import { listStudies, type Database } from '@radioprint/store';
import { expandGrid, MAX_STUDY_BYTES, parseOverride, parseStudyText, type DatasetSettings } from '@radioprint/study';
import { summarizePlan } from '../../commands/plan.js';
import { storeStudy } from '../../commands/submit.js';
import { cachePathless, loadGrid, type LoadedStudy, type PathlessDataset } from '../../load-study.js';
import { formatBytes, plural } from '../../output.js';

const MOST_FLEETS = 100;
const MOST_SIMULATED_BYTES = 4 * 2 ** 30;

/** Judges a cell's final settings, so it makes no difference how the study spelt or reached them. */
function pathless(settings: DatasetSettings): PathlessDataset {
  if (!('path' in settings)) return settings;
  throw new InputError(
    'dataset.path cannot be used here, because the server reads no files for its callers. ' +
      'Import the data with `radioprint dataset import`, and write dataset: { name: NAME }.',
  );
}

function checkFleets(datasets: PathlessDataset[]): void {
  const fleets = [...new Map(datasets.map((dataset) => [JSON.stringify(dataset), dataset])).values()].filter(
    (dataset) => 'simulate' in dataset,
  );
  const bytesOf = ({ bursts, shape }: ReturnType<typeof simulateFleet>) => shape.reduce((a, b) => a * b, 4 * bursts);
  const refuse = (asked: string, limit: string) =>
    new InputError(`This study simulates ${asked}, and the limit here is ${limit}. Use \`radioprint submit\`.`);
  if (fleets.length > MOST_FLEETS) throw refuse(plural(fleets.length, 'fleet'), `${MOST_FLEETS}`);
  const bytes = fleets.reduce((sum, fleet) => sum + bytesOf(simulateFleet(fleet)), 0);
  if (bytes > MOST_SIMULATED_BYTES) throw refuse(formatBytes(bytes), formatBytes(MOST_SIMULATED_BYTES));
}

/** Nothing is read or simulated until every cell has passed. */
function load(db: Database, { text, set }: StudySource): Promise<LoadedStudy> {
  if (Buffer.byteLength(text) > MAX_STUDY_BYTES) throw new InputError('A study file is limited to 1 MiB.');
  const [study, overrides] = [parseStudyText(text), set.map(parseOverride)];
  const grid = expandGrid(study, overrides);
  checkFleets(grid.cells.map((cell) => pathless(cell.settings.dataset)));
  return loadGrid(grid, (settings) => cachePathless(pathless(settings), () => Promise.resolve(db)));
}

export async function plan(db: Database, request: StudySource & { slots: number }): Promise<Plan> {
  const loaded = await load(db, request);
  const revisions = (await listStudies(db)).filter((study) => study.name === loaded.plan.name);
  const stored = revisions.find((study) => study.fingerprint === loaded.plan.fingerprint);
  const revision = stored?.revision ?? Math.max(0, ...revisions.map((study) => study.revision)) + 1;
  return { ...(await summarizePlan(db, loaded, request.slots)), revision, isStored: stored !== undefined };
}

/** Gives the study's id. */
export async function submit(db: Database, request: StudySource & { priority?: number }): Promise<number> {
  return (await storeStudy(db, await load(db, request), { detached: true, priority: request.priority })).id;
}
