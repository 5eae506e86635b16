import { expect, test } from '@jest/globals';
import { drawSplit, expandGrid, parseOverride, parseStudyText, planStudy } from './index.js';
import { datasetIndex } from './testing/datasets.js';

const index = datasetIndex(8, 20, { day: (_, i) => i % 3 });
const STUDY = parseStudyText(`
dataset: { path: a.npz }
split: { authorized: [3, 5] }
network: { kind: resnet1d, width: 4 }
loss: [softmax, asoftmax, aam]
detector: [openmax, ova]
`);

const planOf = (assignments = [], hash = 'a') =>
  planStudy(expandGrid(STUDY, assignments.map(parseOverride)), () => ({ hash, index }));

/** How many trainings and evaluations of `plan` are not in the unchanged study. */
function added(plan) {
  const known = new Set(planOf().tasks.map((task) => task.key));
  return ['train', 'evaluate'].map(
    (kind) => plan.tasks.filter((task) => task.kind === kind && !known.has(task.key)).length,
  );
}

test('detectors share a training, and early repeats of every cell come first', () => {
  const { runs, tasks } = planOf();
  expect([runs.length, tasks.filter((task) => task.kind === 'train').length]).toEqual([120, 60]);
  const repeats = tasks.map((task) => task.spec.repeat);
  expect(repeats).toEqual([...repeats].sort());
});

test.each([
  ['name=other', [0, 0]],
  ['dataset.path=moved.npz', [0, 0]],
  ['loss={kind: aam, m: 1, s: 3}', [0, 0]],
  ['keep=all', [0, 0]],
  ['detector=[openmax, ova, {kind: ova, threshold: 0.5}]', [0, 60]],
  ['split.unknown=1', [0, 120]],
  ['repeats=12', [12, 24]],
  ['detector={kind: ova, mode: joint}', [60, 60]],
  ...['seed=2', 'engine=tensorflow', 'input.normalize=peak', 'augment=phase', 'training.batch=9', 'network.width=5']
    .concat(['split.train=0.5', 'split.by=order', 'split.validation=0.2'])
    .map((assignment) => [assignment, [60, 120]]),
])('%s adds %j trainings and evaluations', (assignment, expected) => {
  expect(added(planOf([assignment]))).toEqual(expected);
});

test('other bursts under the same path are another study', () => {
  expect(added(planOf([], 'b'))).toEqual([60, 120]);
  expect(planOf([], 'b').fingerprint).not.toBe(planOf().fingerprint);
  expect(planOf(['description=words']).fingerprint).toBe(planOf().fingerprint);
});

test('tasks that share a key train on the same bursts, and runs that share a split key are tested on the same', () => {
  const seen = new Map();
  const agree = (key, value) => expect(seen.get(key) ?? seen.set(key, value).get(key)).toEqual(value);
  const splits = [
    '{}',
    '{trainOn: 0}',
    '{trainOn: 0, testOn: 1}',
    '{testOn: 1}',
    '{testOn: 2}',
    '{unknown: 2}',
    '{knownOutliers: 1}',
  ];
  for (const fields of splits) {
    const plan = planOf(['split.by=day', `split=${fields}`, 'repeats=2', 'loss=aam']);
    for (const { cellPosition, repeat, taskKey, splitKey } of plan.runs) {
      const split = drawSplit(index, plan.cells[cellPosition].settings.split, 1, repeat);
      agree(plan.tasks.find((task) => task.key === taskKey).inputKey, split.train);
      agree(splitKey, split);
      expect(plan.splits.find(({ key }) => key === splitKey).authorized).toEqual(split.authorized);
    }
  }
});

test('leaveOut: each is an axis over the transmitters', () => {
  const plan = planOf(['split.authorized=all', 'split.leaveOut=each', 'loss=aam', 'detector=ova', 'repeats=1']);
  expect(plan.cells.map((cell) => cell.axisValues['split.leaveOut'])).toEqual(index.transmitters.values);
  expect(plan.splits.map((split) => split.unknown.join())).toEqual(index.transmitters.values);
});

test('a network that does not fit the input is refused', () => {
  expect(() => planOf(['network=adsb-cnn'])).toThrow(/adsb-cnn/);
});
