import { describe, expect, test } from '@jest/globals';
import * as store from './index.js';
import {
  claim,
  claimant,
  db,
  release,
  result,
  sha256,
  start,
  statusOf,
  submission,
  taskOf,
  useDatabase,
} from './testing/tasks.js';

useDatabase();

const expireLeases = () => db.pool.query(`UPDATE task SET lease_until = now() - interval '1 second'`);
const endBackoff = () => db.pool.query('UPDATE task SET retry_at = now() - interval $$1 second$$');
const renew = (attempt, progress = 0) => store.renewLeases(db, [{ ...attempt, progress }], 600);
const storedHashes = async () => (await db.prisma.artifact.findMany()).map(({ hash }) => hash).sort();

describe('one result', () => {
  test('an evaluation is released only after its training, and gets its weights', async () => {
    await start('s', ['a']);
    expect(await release()).toEqual(['train-a']);
    expect(await release()).toEqual([]);
    await store.commitResult(db, await claim('train-a'), result({ artifacts: { weights: Buffer.from('w') } }));
    expect((await claim(sha256('a'))).inputs).toEqual({ weights: sha256('w') });
  });

  test('of many workers that claim one task, one gets it', async () => {
    await start('s', ['a']);
    const [delivery] = await store.releaseTasks(db, 'q');
    const claims = await Promise.all(Array.from({ length: 6 }, () => store.claimTask(db, delivery, claimant)));
    expect(claims.filter(Boolean)).toHaveLength(1);
    expect([await statusOf('train-a'), await db.prisma.attempt.count()]).toEqual(['running', 1]);
  });

  test('a worker that wakes after its lease has gone stores nothing', async () => {
    await start('s', ['a']);
    const frozen = await claim('train-a');
    expect(await store.rescueTasks(db)).toEqual([]);
    expect(await renew(frozen)).toEqual([{ token: frozen.token, wanted: true }]);

    await expireLeases();
    expect(await store.rescueTasks(db)).toEqual(['train-a']);
    const second = await claim('train-a');
    const epochs = (loss) => ({ epochs: [{ epoch: 1, loss, accuracy: 0, learningRate: 1 }] });
    expect(await renew(frozen)).toEqual([]);
    expect(await store.saveCheckpoint(db, frozen, Buffer.from('stale'))).toBe(false);
    expect(await store.failTask(db, frozen, 'stale')).toBe(false);
    expect(await store.commitResult(db, frozen, result(epochs(1)))).toBe(false);
    expect(await store.commitResult(db, second, result(epochs(2)))).toBe(true);
    expect(await store.commitResult(db, second, result(epochs(3)))).toBe(false);
    expect((await db.prisma.epoch.findMany()).map((epoch) => epoch.loss)).toEqual([2]);
    expect(await storedHashes()).toEqual([sha256('bursts')]);
  });

  test('one statement renews several leases, each with its own progress', async () => {
    await start('s', ['a', 'b']);
    const attempts = [await claim('train-a'), await claim('train-b')];
    await expireLeases();
    await store.renewLeases(
      db,
      attempts.map((attempt, i) => ({ ...attempt, progress: [0.25, 0.5][i] })),
      600,
    );
    expect(await store.rescueTasks(db)).toEqual([]);
    expect([(await taskOf('train-a')).progress, (await taskOf('train-b')).progress]).toEqual([0.25, 0.5]);
  });

  test('a diverged training is final, also for an evaluation that is added later', async () => {
    await start('s', ['a']);
    const epochs = [{ epoch: 1, loss: NaN, accuracy: 0, learningRate: 1 }];
    await store.commitResult(db, await claim('train-a'), result({ status: 'diverged', reason: 'NaN', epochs }));
    const later = submission('t', ['a']);
    later.tasks[1].key = later.runs[0].taskKey = 'other';
    await store.submitStudy(db, later);
    expect([await statusOf(sha256('a')), await statusOf('other')]).toEqual(['diverged', 'diverged']);
    expect([await release(), await store.pendingQueues(db)]).toEqual([[], []]);
    expect((await db.prisma.epoch.findFirst()).loss).toBeNaN();
  });
});

describe('setbacks', () => {
  test('each crash waits longer, the fourth fails the task and its dependents, and submitting again retries them', async () => {
    const study = await start('s', ['a']);
    await store.handBackTask(db, await claim('train-a'));
    const waits = [];
    for (let crash = 0; crash < 4; crash++) {
      const attempt = await claim('train-a');
      await store.recordCrash(db, attempt, 'killed\0');
      const { finishedAt } = await db.prisma.attempt.findUnique({ where: { token: attempt.token } });
      const { retryAt } = await taskOf('train-a');
      if (retryAt) waits.push(Math.floor((retryAt - finishedAt) / 1000));
      if (crash === 2) expect(await release()).toEqual([]);
      await endBackoff();
    }
    expect(waits).toEqual([1, 4, 16]);
    expect(await store.listFailures(db, study.id)).toEqual([{ status: 'failed', reason: 'killed\uFFFD', runs: 1 }]);

    await start('s', ['a']);
    expect([await release(), await statusOf(sha256('a'))]).toEqual([['train-a'], 'waiting']);
  });

  test('a task outlives nine dead workers with no wait, and fails with the tenth', async () => {
    await start('s', ['a']);
    const statuses = [];
    for (let loss = 0; loss < 10; loss++) {
      await claim('train-a');
      await expireLeases();
      await store.rescueTasks(db);
      statuses.push(await statusOf('train-a'));
    }
    expect(statuses).toEqual([...Array(9).fill('ready'), 'failed']);
  });

  test("retrying a shared task puts it back in every study's list", async () => {
    const first = await start('first', ['a']);
    await start('second', ['a']);
    await store.failTask(db, await claim('train-a'), 'bug');
    expect(await store.pendingQueues(db)).toEqual([]);
    expect(await store.retryStudy(db, first.id)).toBe(2);
    await store.cancelStudy(db, first.id);
    expect(await release()).toEqual(['train-a']);
  });
});

describe('checkpoints', () => {
  test('the next attempt gets the latest, and none outlasts the result', async () => {
    await start('s', ['a']);
    const first = await claim('train-a');
    expect(first.checkpoint).toBeNull();
    for (const state of ['early', 'late', 'late']) await store.saveCheckpoint(db, first, Buffer.from(state));
    await store.handBackTask(db, first);
    expect(await storedHashes()).toEqual([sha256('bursts'), sha256('late')].sort());

    const second = await claim('train-a');
    expect(second.checkpoint).toBe(sha256('late'));
    await store.commitResult(db, second, result({ artifacts: { weights: Buffer.from('w') } }));
    expect(await storedHashes()).toEqual([sha256('bursts'), sha256('w')].sort());
    expect(await store.artifactsOf(db, 'train-a')).toEqual({ weights: sha256('w') });
  });

  test('a training that gets further each time never runs out of tries', async () => {
    await start('s', ['a']);
    for (let crash = 0; crash < 6; crash++) {
      const attempt = await claim('train-a');
      await store.saveCheckpoint(db, attempt, Buffer.from([crash]));
      await store.recordCrash(db, attempt, 'killed');
      await endBackoff();
    }
    expect(await statusOf('train-a')).toBe('ready');
  });
});
