import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { simulateFleet } from '@radioprint/dsp';
import { expandGrid, keyOf, parseOverride, parseStudyText, planStudy } from '@radioprint/study';

const FOLDER = new URL('../../studies/', import.meta.url);
const gridOf = (name, ...assignments) =>
  expandGrid(parseStudyText(readFileSync(new URL(`${name}.yaml`, FOLDER), 'utf8')), assignments.map(parseOverride));

/** The index of a fleet with few bursts, which is enough to plan on and needs no simulation. */
function smallDataset(settings) {
  const prefix = settings.simulate === 'qpsk8' ? '' : 'tx';
  const values = Array.from({ length: settings.transmitters ?? 8 }, (_, i) => `${prefix}${i + 1}`);
  const codes = Int32Array.from({ length: 5 * values.length }, (_, i) => i % values.length);
  const { shape } = simulateFleet(settings);
  return {
    hash: keyOf(settings),
    index: { shape, bursts: codes.length, transmitters: { values, codes }, columns: {} },
  };
}

const planOf = (name) => planStudy(gridOf(name), smallDataset);
const trainingsOf = (plan) => plan.tasks.filter(({ kind }) => kind === 'train').map(({ key }) => key);

// The cells of the fast study and of the paper's, and the study that has all of its trainings.
const EXPERIMENTS = [
  ['table3', 32, 32, 'table3'],
  ['figure6', 2, 2, 'table3'],
  ['figure7', 2, 2, 'table3'],
  ['figure8', 4, 4, 'table3'],
  ['figure10', 36, 36, 'figure10'],
  ['figure11', 60, 60, 'figure10'],
  ['figure12', 12, 42, 'figure12'],
  ['tail', 20, 20, 'figure10'],
];

describe('the studies of Huang et al.', () => {
  test('every one is listed here', () => {
    const files = EXPERIMENTS.flatMap(([name]) => [`huang-${name}.yaml`, `huang-${name}-paper.yaml`]);
    expect(
      readdirSync(FOLDER)
        .filter((file) => file.startsWith('huang-'))
        .sort(),
    ).toEqual(files.sort());
  });

  test.each(EXPERIMENTS)('%s plans under both recipes, and shares its trainings', (name, fast, paper, parent) => {
    for (const [suffix, cells] of [
      ['', fast],
      ['-paper', paper],
    ]) {
      const plan = planOf(`huang-${name}${suffix}`);
      expect([plan.name, plan.simulated, plan.cells.length]).toEqual([`huang-${name}${suffix}`, true, cells]);
      expect(trainingsOf(planOf(`huang-${parent}${suffix}`))).toEqual(expect.arrayContaining(trainingsOf(plan)));
    }
  });

  test("the paper's recipes have the paper's settings", () => {
    const training = { epochs: 100, learningRate: 1e-4, schedule: 'constant' };
    expect(gridOf('huang-table3-paper').cells.at(-1).settings).toMatchObject({
      dataset: { bursts: 4000, samples: 1024 },
      split: { train: 0.75 },
      network: { width: 64 },
      training: { ...training, batch: 100 },
      loss: { kind: 'aam', s: 10, m: 1 },
    });
    const { repeats, cells } = gridOf('huang-figure10-paper');
    expect({ repeats, ...cells.at(-1).settings }).toMatchObject({
      repeats: 10,
      split: { train: 0.6 },
      training: { ...training, batch: 128 },
      loss: { kind: 'aam', s: 3, m: 1 },
    });
  });

  test('a path replaces the simulated fleet', () => {
    const [{ settings }] = gridOf('huang-figure10', 'dataset.path=adsb-107loaded.mat').cells;
    expect(settings.dataset).toEqual({ path: 'adsb-107loaded.mat' });
  });
});
