import { openDataset, writeDataset } from '@radioprint/datasets';
import { simulateFleet, type FleetSettings } from '@radioprint/dsp';
import { storeArtifactFile, submitStudy, type Database } from '@radioprint/store';
import { expandGrid, planStudy } from '@radioprint/study';

/** Real trainings that take a fraction of a second each. */
export const SMALL_STUDY = {
  name: 'small',
  dataset: { simulate: 'qpsk', transmitters: 6, bursts: 60, samples: 32, samplesPerSymbol: 2, maxLeakage: 1 },
  split: { authorized: 3 },
  network: { kind: 'resnet1d', width: 4 },
  training: { epochs: 20, batch: 16, learningRate: 0.01, schedule: 'one-cycle' },
  loss: 'aam',
  detector: 'openmax',
  repeats: 4,
};

/** Gives a function that does what `radioprint submit` does, without the second that starting a command takes. */
export async function smallStudySubmitter(db: Database, datasetPath: string): Promise<() => Promise<void>> {
  const grid = expandGrid(SMALL_STUDY);
  const { hash } = await writeDataset(simulateFleet(grid.cells[0].settings.dataset as FleetSettings), datasetPath);
  const index = openDataset(datasetPath);
  index.close();
  const plan = planStudy(grid, () => ({ hash, index }));
  return async () => {
    await storeArtifactFile(db, hash, datasetPath);
    await submitStudy(db, plan, { detached: true });
  };
}
