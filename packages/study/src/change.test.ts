import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { drawSplit, expandGrid, parseOverride, parseStudyText, planStudy } from './index.js';
import { datasetIndex } from './testing/datasets.js';

const index = datasetIndex(16, 10);
const STUDY = parseStudyText(`
name: change
dataset: { path: a.npz }
split: { authorized: 4, knownOutliers: 3, unknown: 3 }
network: residual
loss: ova
detector: head
repeats: 2
`);
const gridOf = (...assignments) => expandGrid(STUDY, assignments.map(parseOverride));
const planOf = (...assignments) => planStudy(gridOf(...assignments), () => ({ hash: 'a', index }));
const keysOf = (plan, kind) => plan.tasks.filter((task) => task.kind === kind).map((task) => task.key);
const sendersOf = ({ bursts }) => new Set(Array.from(bursts, (burst) => `tx${burst % 16}`));

test('a change starts from the unchanged split, and mixes no roles or sides', async () => {
  const base = gridOf().cells[0].settings.split;
  const property = fc.property(fc.nat(6), fc.nat(2), fc.nat(50), (added, revoked, repeat) => {
    const { before, ...after } = drawSplit(index, { ...base, added, revoked }, 1, repeat);
    expect(before).toEqual(drawSplit(index, base, 1, repeat));
    expect([after.added.length, after.revoked.length]).toEqual([added, revoked]);
    expect([...after.revoked, ...after.authorized]).toEqual([...before.authorized, ...after.added]);
    expect(new Set([...after.revoked, ...after.authorized, ...after.unknown, ...after.knownOutliers]).size).toBe(
      10 + added,
    );
    expect(sendersOf(after.train)).toEqual(new Set(after.authorized));
    expect(sendersOf(after.outliers)).toEqual(new Set([...after.knownOutliers, ...after.revoked]));
    expect(sendersOf(after.test)).toEqual(new Set([...after.authorized, ...after.unknown, ...after.revoked]));
    const seen = new Set([before, after].flatMap(({ train, outliers }) => [...train.bursts, ...outliers.bursts]));
    expect(after.test.bursts.some((burst) => seen.has(burst))).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('every change and method shares the first training, which depends on the known outliers', () => {
  const trainings = keysOf(planOf(), 'train');
  const changes = ['split.added=[2, 4]', 'split.revoked=[0, 1]', 'adaptation=[incremental, retrain]'];
  expect(keysOf(planOf(...changes, 'detector=[head, lsh]'), 'train')).toEqual(trainings);
  expect(keysOf(planOf('split.knownOutliers=2'), 'train')).not.toContain(trainings[0]);
});

test('a task that measures time has a worker to itself, and no other study reuses it', () => {
  const plan = planOf('split.added=2');
  expect(plan.tasks.map(({ kind, exclusive }) => [kind, exclusive]).slice(0, 2)).toEqual([
    ['train', undefined],
    ['evaluate', true],
  ]);
  expect(keysOf(planOf('split.added=2'), 'evaluate')).toEqual(keysOf(plan, 'evaluate'));
  expect(keysOf(planOf('split.added=2', 'name=other'), 'evaluate')).not.toContain(keysOf(plan, 'evaluate')[0]);
});

test('transmitters can be named', () => {
  const named = [
    'split.authorized={names: [tx0, tx1, tx2]}',
    'split.added={names: [tx9]}',
    'split.revoked={names: [tx1]}',
  ];
  expect(planOf(...named).splits[0]).toMatchObject({ authorized: ['tx0', 'tx2', 'tx9'], revoked: ['tx1'] });
});

test.each(['all', '{names: [tx0, tx1, tx2, tx3, tx4]}'])(
  'a count of revoked transmitters is drawn in each repeat when the authorized are %s',
  (authorized) => {
    const roles = [`split.authorized=${authorized}`, 'split.knownOutliers={names: [tx15]}', 'split.unknown=0'];
    const plan = (revoked) => planOf(...roles, 'repeats=8', `split.revoked=${revoked}`);
    expect(new Set(plan(1).splits.map(({ revoked }) => revoked[0])).size).toBeGreaterThan(2);
    expect(keysOf(plan(2), 'train')).toEqual(keysOf(plan(1), 'train'));
  },
);

test('nobody need be left over when nobody is added', () => {
  const split = { authorized: { names: index.transmitters.values }, revoked: 1, by: 'random', train: 0.6 };
  expect(drawSplit(index, { ...split, added: 0 }, 1, 0).added).toEqual([]);
  expect(() => drawSplit(index, { ...split, added: 1 }, 1, 0)).toThrow('Use 0 or fewer.');
});

test('Disc and DClass refuse known outliers that have no training bursts', () => {
  const late = datasetIndex(16, 10, { day: (name, burst) => (name === 'tx0' ? 1 : burst % 2) });
  const split = ['split.knownOutliers={names: [tx0]}', 'split.by=day', 'split.trainOn=[0]'];
  const plan = (loss) => planStudy(gridOf(...split, `loss=${loss}`), () => ({ hash: 'a', index: late }));
  for (const loss of ['disc', 'dclass']) expect(() => plan(loss)).toThrow('they have no training bursts');
  expect(plan('ova').runs).toHaveLength(2);
});

test.each([
  [['split.revoked={names: [tx1]}', 'repeats=10'], 'each repeat draws its own authorized transmitters'],
  [['split.added=7'], 'split.added is 7, but there are 16 transmitters, of which 6 have no other part'],
  [['split.revoked=3'], 'split.revoked leaves 1 of the 4'],
  [['split.revoked={names: [tx99]}'], 'not among the authorized transmitters'],
  [['split.added=1', 'detector=openmax'], 'Set adaptation to head or retrain'],
  [['split.added=1', 'keep=all'], 'Use keep: scores'],
  [['split.revoked=1', 'detector.falseRejectRate=0.2'], 'could let a masked, revoked transmitter back in'],
  [['adaptation=retrain'], 'Set split.added or split.revoked'],
  [['loss=aam'], 'needs the loss disc, dclass or ova'],
  [['loss=disc', 'detector=energy'], 'names no transmitter'],
  [['loss=dclass', 'split.knownOutliers=0'], 'learns from known outliers'],
  [['detector={kind: ova, mode: joint}'], 'no joint one-vs-all head'],
])('%j is refused before anything runs', (assignments, message) => {
  expect(() => planOf(...assignments)).toThrow(message);
});
