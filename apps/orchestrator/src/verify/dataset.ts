import { InputError } from '@radioprint/core';
import { fleetSchema } from '@radioprint/dsp';
import { hasArtifact, type Database, type StoredRun } from '@radioprint/store';
import { check } from '@radioprint/study';
import { cacheSimulation, cacheStored } from '../dataset-cache.js';

/** The path of a run's bursts in the cache. Those of an imported study are simulated again if they can be. */
export async function fetchDataset(db: Database, { id, evaluation }: StoredRun): Promise<string> {
  const { datasetHash, runs } = evaluation;
  if (await hasArtifact(db, datasetHash)) return (await cacheStored(db, datasetHash)).path;
  const { dataset } = runs[0].cell.settings as { dataset: object };
  if ('simulate' in dataset) {
    const { hash, path } = await cacheSimulation(check(fleetSchema, dataset, 'dataset'));
    if (hash === datasetHash) return path;
  }
  throw new InputError(
    `Run ${id} needs the dataset ${datasetHash}, which is not here. ` +
      ('simulate' in dataset
        ? 'Its settings simulate other bursts in this release. Ask for an archive made with --datasets.'
        : `Add it with \`radioprint dataset import\`, read as ${JSON.stringify(dataset)}, or ask for an archive made with --datasets.`),
  );
}
