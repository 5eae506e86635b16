import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import { storeArtifact } from './artifacts.js';
import * as store from './index.js';

const home = mkdtempSync(join(tmpdir(), 'radioprint-store-'));
const worker = { host: 'test', codeVersion: '0' };
let db, datasetHash;

beforeAll(async () => {
  db = await store.openDatabase({ home });
});
afterAll(async () => {
  await db.close();
  rmSync(home, { recursive: true });
});
beforeEach(async () => {
  await db.pool.query('TRUNCATE study, split, artifact, worker CASCADE');
  datasetHash = await storeArtifact(db, Buffer.from('bursts'));
});

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A study with a training and an evaluation for each of `ids`. */
function submission(name, ids) {
  const common = { queue: 'q', spec: {}, datasetHash, estimatedSeconds: 1 };
  return {
    name,
    fingerprint: ids.join(),
    definition: {},
    axes: [],
    repeats: ids.length,
    simulated: true,
    cells: [{ axisValues: {}, settings: {} }],
    splits: ids.map((key) => ({
      key,
      authorized: ['a,"b', 'NULL'],
      unknown: [],
      knownOutliers: [],
      validationUnknowns: [],
    })),
    tasks: ids.flatMap((id) => [
      { ...common, key: `train-${id}`, kind: 'train' },
      { ...common, key: sha256(id), kind: 'evaluate', inputKey: `train-${id}` },
    ]),
    runs: ids.map((id, repeat) => ({ cellPosition: 0, repeat, taskKey: sha256(id), splitKey: id })),
  };
}

async function start(name, ids, slots = 1) {
  const { study } = await store.submitStudy(db, submission(name, ids));
  await store.keepStudyActive(db, study.id);
  await store.announceWorker(db, {
    id: '00000000-0000-0000-0000-000000000001',
    host: 'test',
    pid: 1,
    slots,
    queues: ['q'],
  });
  return study;
}

const release = async () => (await store.releaseTasks(db, 'q')).map((task) => task.key);
const statusOf = async (key) => (await db.prisma.task.findUnique({ where: { key } })).status;
const result = (extra = {}) => ({ status: 'succeeded', artifacts: {}, hardware: {}, computeSeconds: 1, ...extra });

async function claim(key) {
  await release();
  return store.claimTask(db, key, worker);
}

describe('tasks', () => {
  test('an evaluation is released only after its training, and gets its weights', async () => {
    await start('s', ['a']);
    expect(await release()).toEqual(['train-a']);
    expect(await release()).toEqual([]);
    await store.commitResult(db, await claim('train-a'), result({ artifacts: { weights: Buffer.from('w') } }));
    expect((await claim(sha256('a'))).inputs).toEqual({ weights: sha256('w') });
  });

  test('of many workers that claim one task, one gets it', async () => {
    await start('s', ['a']);
    await release();
    const claims = await Promise.all(Array.from({ length: 6 }, () => store.claimTask(db, 'train-a', worker)));
    expect(claims.filter(Boolean)).toHaveLength(1);
    expect(await statusOf('train-a')).toBe('running');
  });

  test('a worker that wakes after its lease has gone stores nothing', async () => {
    await start('s', ['a']);
    const frozen = await claim('train-a');
    await store.rescueTasks(db);
    expect(await store.renewLease(db, frozen, 0.5)).toBe(true);

    await db.pool.query(`UPDATE task SET lease_until = now() - interval '1 second'`);
    await store.rescueTasks(db);
    const second = await claim('train-a');
    const epochs = (loss) => ({ epochs: [{ epoch: 1, loss, accuracy: 0, learningRate: 1 }] });
    expect(await store.renewLease(db, frozen, 0.6)).toBe(false);
    expect(await store.commitResult(db, frozen, result(epochs(1)))).toBe(false);
    expect(await store.commitResult(db, second, result(epochs(2)))).toBe(true);
    expect(await store.commitResult(db, second, result(epochs(3)))).toBe(false);
    expect((await db.prisma.epoch.findMany()).map((epoch) => epoch.loss)).toEqual([2]);
  });

  test('three crashes fail a task and its dependents, and submitting again retries them', async () => {
    const study = await start('s', ['a']);
    await store.handBackTask(db, await claim('train-a'));
    for (let crash = 0; crash < 3; crash++) await store.recordCrash(db, await claim('train-a'), 'killed');
    expect(await store.listFailures(db, study.id)).toEqual([{ status: 'failed', reason: 'killed', runs: 1 }]);

    await start('s', ['a']);
    expect([await statusOf('train-a'), await statusOf(sha256('a'))]).toEqual(['ready', 'waiting']);
  });

  test('a diverged training is final, also for an evaluation that is added later', async () => {
    await start('s', ['a']);
    const epochs = [{ epoch: 1, loss: NaN, accuracy: 0, learningRate: 1 }];
    await store.commitResult(db, await claim('train-a'), result({ status: 'diverged', reason: 'NaN', epochs }));
    const later = submission('t', ['a']);
    later.tasks[1].key = later.runs[0].taskKey = 'other';
    await store.submitStudy(db, later);
    expect([await statusOf(sha256('a')), await statusOf('other')]).toEqual(['diverged', 'diverged']);
    expect(await release()).toEqual([]);
  });

  test('the window is two tasks per live slot, and studies take turns in it', async () => {
    await start('large', [...'abcdefgh'], 2);
    await start('small', [...'xyz'], 2);
    expect(await release()).toEqual(['train-a', 'train-x', 'train-b', 'train-y']);
    expect(await release()).toEqual([]);
  });

  test('the tasks of a paused study are neither released nor claimed', async () => {
    const study = await start('s', [...'abc']);
    await release();
    await store.pauseStudy(db, study.id);
    expect(await store.claimTask(db, 'train-a', worker)).toBeUndefined();
    expect(await statusOf('train-a')).toBe('ready');
    expect(await release()).toEqual([]);
  });
});

describe('studies', () => {
  test('the same submission, even twice at once, is one study', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => store.submitStudy(db, submission('s', ['a']))));
    expect(second.study.id).toBe(first.study.id);
    expect(await db.prisma.task.count()).toBe(2);
  });

  test('a changed study is a new revision, and the name follows the last submission', async () => {
    await start('s', ['a']);
    expect((await store.submitStudy(db, submission('s', ['a', 'b']))).superseded.revision).toBe(1);
    expect((await store.findStudy(db, 's')).revision).toBe(2);
    expect((await store.findStudy(db, 's@1')).repeats).toBe(1);
    expect((await store.submitStudy(db, submission('s', ['a']))).superseded.revision).toBe(2);
    expect((await store.findStudy(db, 's')).revision).toBe(1);
    await expect(store.findStudy(db, "s'; --")).rejects.toThrow('Did you mean "s"');
  });

  test('metrics and names come back exactly', async () => {
    const study = await start('s', ['a']);
    await store.commitResult(db, await claim('train-a'), result());
    const metrics = { f1: { value: 0.1 + 0.2 }, auroc: { value: null, reason: 'no unknowns' } };
    await store.commitResult(db, await claim(sha256('a')), result({ metrics }));
    const { runs, splits } = await store.readResults(db, study.id);
    expect(runs[0]).toMatchObject({
      metrics: { f1: 0.1 + 0.2, auroc: null },
      undefinedMetrics: { auroc: 'no unknowns' },
    });
    expect(splits[0].authorized).toEqual(['a,"b', 'NULL']);
    expect((await store.findRun(db, runs[0].id)).training.key).toBe('train-a');
  });

  test('deleting a study spares what another needs', async () => {
    const first = await start('first', ['a', 'b']);
    const second = await start('second', ['a']);
    for (const id of 'ab')
      await store.commitResult(db, await claim(`train-${id}`), result({ artifacts: { weights: Buffer.from(id) } }));

    expect(await store.deleteStudies(db, [first.id])).toEqual({ tasks: 2, artifacts: [sha256('b')] });
    expect(await statusOf('train-a')).toBe('succeeded');
    await store.deleteStudies(db, [second.id]);
    expect(await store.describeDatabase(db)).toMatchObject({ studies: 0, runs: 0, artifacts: 0 });
    expect(await db.prisma.split.count()).toBe(0);
  });
});

describe('artifacts and datasets', () => {
  test.each([0, 1, 1 << 20, (2 << 20) + 1])(
    '%i bytes come back whole, also when written twice at once',
    async (size) => {
      const random = new Random([size]);
      const bytes = new Uint8Array(size).map(() => random.uint32());
      const [hash] = await Promise.all([storeArtifact(db, bytes), storeArtifact(db, bytes)]);
      expect(sha256(await store.readArtifact(db, hash))).toBe(sha256(bytes));
    },
  );

  test('damaged bytes are never returned', async () => {
    await db.pool.query(`UPDATE artifact_chunk SET data = 'other'`);
    await expect(store.readArtifact(db, datasetHash)).rejects.toThrow('damaged');
  });

  test("a dataset's name never comes to mean other bursts, and a study keeps its bursts", async () => {
    const add = (content) => {
      writeFileSync(join(home, 'file'), content);
      return store.addDataset(db, { name: 'd', hash: sha256(content), source: {}, summary: {} }, join(home, 'file'));
    };
    await add('bursts');
    await add('bursts');
    await expect(add('other')).rejects.toThrow(InputError);
    expect(await db.prisma.artifact.count()).toBe(1);

    await start('s', ['a']);
    expect(await store.deleteDataset(db, 'd')).toEqual([]);
    expect(await store.listDatasets(db)).toEqual([]);
  });
});

describe('migrations', () => {
  test('they build exactly schema.prisma', () => {
    const script = fileURLToPath(new URL('../scripts/migration.mjs', import.meta.url));
    expect(execFileSync(process.execPath, [script], { encoding: 'utf8' })).toContain('match the schema');
  });

  test('a database from a later release is refused', async () => {
    await db.pool.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '2099_later')`,
    );
    await expect(store.openDatabase({ url: db.url })).rejects.toThrow('2099_later');
    await db.pool.query(`DELETE FROM _prisma_migrations WHERE id = 'x'`);
  });
});
