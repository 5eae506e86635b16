import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeDataset } from '@radioprint/datasets';
import { simulateFleet } from '@radioprint/dsp';
import { createEngine } from '@radioprint/engine';
import { expandGrid, trainingRecipe } from '@radioprint/study';
import { scratchFolder } from '../../../../testing/scratch.js';
import { TINY_STUDY } from '../testing/cli.js';
import { computeTask } from './compute-task.js';

const datasetPath = join(scratchFolder(), 'dataset');

test('a training whose checkpoint is of no use starts again, and comes to the same result', async () => {
  const { settings } = expandGrid({ ...TINY_STUDY, training: { epochs: 2 } }).cells[0];
  await writeDataset(simulateFleet(settings.dataset), datasetPath);
  const engine = await createEngine();
  const request = { spec: { kind: 'train', recipe: trainingRecipe(settings), repeat: 0 }, datasetPath };
  const { artifacts, epochs } = await computeTask(engine, request, {});
  const again = await computeTask(engine, { ...request, checkpoint: Buffer.from('not a checkpoint') }, {});
  expect(again).toMatchObject({ status: 'succeeded', resumed: false, artifacts, epochs });
});
