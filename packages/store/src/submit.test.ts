import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { storeArtifact } from './artifacts.js';
import * as store from './index.js';
import { openOwnDatabase } from './testing/own-database.js';
import { announce, claim, db, sha256, submission, useDatabase } from './testing/tasks.js';

useDatabase();
const idsFrom = (first, count) => Array.from({ length: count }, (_, i) => `${first + i}`);
const countRows = ({ prisma: { study, run, split, task, studyTask } }) =>
  Promise.all([study, run, split, task, studyTask].map((table) => table.count()));

test('studies submitted at once are each stored once, and share what overlaps', async () => {
  const [same, overlapping] = [submission('same', idsFrom(0, 6000)), submission('other', idsFrom(5500, 1000))];
  same.fingerprint = overlapping.fingerprint = 'short';
  const stored = await Promise.all([same, overlapping, same, same].map((study) => store.submitStudy(db, study)));
  expect(stored.map(({ study, superseded }) => [store.studyLabel(study), superseded])).toEqual(
    ['same@1', 'other@1', 'same@1', 'same@1'].map((label) => [label, undefined]),
  );
  expect(await countRows(db)).toEqual([2, 7000, 6500, 13_000, 14_000]);
  const order = await db.prisma.studyTask.findMany({
    where: { studyId: stored[1].study.id },
    orderBy: { position: 'asc' },
  });
  expect(order.map((row) => row.taskKey)).toEqual(overlapping.tasks.map((task) => task.key));
});

test('any text is stored as it was given', async () => {
  const piece = fc.constantFrom('\\', '\\N', '\\.', '\t', '\n', '\r', '"', "'", ',', '{', '}', 'NULL', ' ', 'é', '📡');
  let count = 0;
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: piece }), { maxLength: 4 }), async (names) => {
      const key = `${count++}`;
      const study = submission(key, [key]);
      study.splits[0].authorized = names;
      study.tasks[0].spec = study.cells[0].settings = { names };
      const { id } = (await store.submitStudy(db, study)).study;
      expect((await db.prisma.split.findUnique({ where: { key } })).authorized).toEqual(names);
      expect((await db.prisma.task.findUnique({ where: { key: `train-${key}` } })).spec).toEqual({ names });
      expect((await db.prisma.cell.findFirst({ where: { studyId: id } })).settings).toEqual({ names });
    }),
    { seed: 5, numRuns: 30 },
  );
});

test.each([
  ['dataset', ({ tasks }) => (tasks[0].datasetHash = 'absent')],
  ['task', ({ tasks }) => (tasks[1].inputKey = 'absent')],
  ['task', ({ runs }) => (runs[0].taskKey = 'absent')],
  ['split', ({ runs }) => (runs[0].splitKey = 'absent')],
  ['cell', ({ runs }) => (runs[0].cellPosition = 1)],
  ['duplicate', ({ runs }) => runs.push(runs[0])],
])('a submission with a bad reference (%s) stores nothing, and leaves foreign keys in force', async (word, spoil) => {
  const study = submission('study', ['a']);
  spoil(study);
  await expect(store.submitStudy(db, study)).rejects.toThrow(word);
  expect(await countRows(db)).toEqual([0, 0, 0, 0, 0]);

  await store.submitStudy(db, submission('study', ['a']));
  await expect(db.pool.query('DELETE FROM artifact')).rejects.toThrow('foreign key');
});

test('a recipe is stored once, reaches the worker whole, and goes with its last task', async () => {
  const recipe = { seed: 1, network: { width: 4 } };
  const ids = [];
  for (const study of [submission('first', ['a', 'b']), submission('second', ['a'])]) {
    for (const task of study.tasks) task.spec = { recipe, repeat: task.key };
    ids.push((await store.submitStudy(db, study, { detached: true })).study.id);
  }
  await announce();
  expect((await claim('train-a')).spec).toEqual({ recipe, repeat: 'train-a' });
  expect((await store.findRun(db, sha256('b'))).evaluation.spec).toEqual({ recipe, repeat: sha256('b') });
  const counts = [await db.prisma.recipe.count()];
  for (const id of ids) counts.push(await store.deleteStudies(db, [id]).then(() => db.prisma.recipe.count()));
  expect(counts).toEqual([1, 1, 0]);
});

test('a role that may not skip key checks can submit too', async () => {
  const own = await openOwnDatabase(db);
  try {
    await storeArtifact(own, Buffer.from('bursts'));
    await store.submitStudy(own, submission('study', idsFrom(0, 300)));
    expect(await countRows(own)).toEqual([1, 300, 300, 600, 600]);
  } finally {
    await own.close();
  }
});
