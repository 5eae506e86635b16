import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@radioprint/core';
import { LEASE_SECONDS, type Drill } from './drill.js';
import { attemptsInHand, freezeAtCommit, withWritesBlocked, type Caught } from './interception.js';
import type { Backend } from './local-cluster.js';
import { childrenOf, until } from './processes.js';

/** False when it missed, as when the task that it aimed at had just finished. It is then tried again. */
type Strike = (drill: Drill) => Promise<boolean>;

export interface Fault {
  name: string;
  only?: Backend;
  strike: Strike;
}

const attemptOf = ({ db }: Drill, { token }: Caught) => db.prisma.attempt.findUniqueOrThrow({ where: { token } });
const outcomeOf = (drill: Drill, caught: Caught) =>
  until('an attempt to end', async () => (await attemptOf(drill, caught)).outcome);

/** Some outages end within a lease, and some outlast it. */
const outage = (drill: Drill) => () => sleep(drill.random.uniform(0, 1.5 * LEASE_SECONDS * 1000));

const duringTraining =
  (strike: (drill: Drill, caught: Caught) => Promise<boolean>): Strike =>
  async (drill) => {
    await drill.keepWorking();
    const caught = await drill.whileWorking('a training', async () => (await attemptsInHand(drill, 'train')).at(0));
    await sleep(drill.random.uniform(0, 100));
    return caught !== undefined && strike(drill, caught);
  };

const atCommit =
  (commit: Parameters<typeof freezeAtCommit>[1], strike: (drill: Drill, caught: Caught) => Promise<boolean>): Strike =>
  async (drill) => {
    await drill.keepWorking();
    const caught = await freezeAtCommit(drill, commit);
    return caught !== undefined && strike(drill, caught);
  };

const whileQueued =
  (strike: (drill: Drill) => Promise<unknown>): Strike =>
  async (drill) => {
    // A worker that cannot reach a server as it starts rightly exits.
    await drill.workersReady();
    await drill.keepWorking();
    const queued = await drill.whileWorking('a job', () => drill.db.prisma.task.count({ where: { status: 'queued' } }));
    if (queued) await strike(drill);
    return queued !== undefined;
  };

async function killChild(drill: Drill, caught: Caught): Promise<boolean> {
  for (const pid of childrenOf(caught.worker)) process.kill(pid, 'SIGKILL');
  return (await outcomeOf(drill, caught)) === 'crashed';
}

async function killWorker(drill: Drill, { worker }: Caught): Promise<boolean> {
  await drill.replace(worker);
  return (await drill.db.prisma.attempt.count({ where: { pid: worker.pid, outcome: null } })) > 0;
}

async function terminateWorker(drill: Drill, caught: Caught): Promise<boolean> {
  caught.worker.signal('SIGTERM');
  await caught.worker.succeeds();
  await drill.replace(caught.worker);
  return (await outcomeOf(drill, caught)) === 'interrupted';
}

async function wakeAfterRerun({ db }: Drill, { worker, taskKey }: Caught): Promise<boolean> {
  await until('another worker to do the task', () =>
    db.prisma.task.count({ where: { key: taskKey, status: 'succeeded' } }),
  );
  const linesBefore = worker.lines.length;
  worker.signal('SIGCONT');
  await worker.says('its commit was refused', linesBefore);
  return true;
}

const killFrozen = (expected: 'lost' | 'succeeded') => async (drill: Drill, caught: Caught) => {
  await drill.replace(caught.worker);
  return (await outcomeOf(drill, caught)) === expected;
};

/** The file keeps its size and its index, so nothing but a hash or a timestamp can tell. */
async function corruptCache(drill: Drill, caught: Caught): Promise<boolean> {
  const { cache } = caught.worker;
  const name = (await readdir(cache).catch(() => [])).find((file) => /^[0-9a-f]{64}$/.test(file));
  if (!name) return false;
  const file = await open(join(cache, name), 'r+');
  const quarter = 4 * Math.floor((await file.stat()).size / 16);
  await file.write(Buffer.alloc(2 * quarter), 0, 2 * quarter, quarter);
  await file.close();
  return true;
}

/** A real file system of one page, in a mount namespace of its own. Where that is not allowed, a limit on file size. */
function onTinyDisk(cache: string): string[] {
  mkdirSync(cache, { recursive: true });
  const mounted = ['unshare', '-rm', 'sh', '-c', 'mount -t tmpfs -o size=4k none "$0" && exec "$@"', cache];
  return spawnSync(mounted[0], [...mounted.slice(1), 'true']).status === 0 ? mounted : ['prlimit', '--fsize=4096'];
}

async function fillCacheDisk(drill: Drill): Promise<boolean> {
  const worker = drill.startWorker(onTinyDisk);
  await worker.says('"event":"ready"');
  await until('the worker with a full disk to decline a task', async () => {
    await drill.keepWorking();
    return worker.lines.some((line) => /"event":"declined".*(ENOSPC|EFBIG)/.test(line));
  });
  worker.signal('SIGTERM');
  await worker.succeeds();
  return true;
}

async function killSubmitter(drill: Drill): Promise<boolean> {
  await drill.finish();
  await withWritesBlocked(drill, 'run', async (blocked) => {
    const submitter = drill.submit();
    await until('a submission to be half stored', async () => (await blocked()).some(({ table }) => table === 'run'));
    await submitter.kill();
  });
  assert.equal(await drill.db.prisma.task.count(), 0, 'Half a study was stored.');
  await drill.submit().succeeds();
  return true;
}

async function submitTwice(drill: Drill): Promise<boolean> {
  await drill.finish();
  const submitters = await withWritesBlocked(drill, 'run', async (blocked) => {
    const started = [drill.submit(), drill.submit()];
    const waiting = async () => (await blocked()).filter(({ name }) => name === 'submitter').length;
    await until('both submissions to be under way', async () => (await waiting()) === 2);
    return started;
  });
  for (const submitter of submitters) await submitter.succeeds();
  return true;
}

/** Erasing may lose a deadlock with a worker, and a schema that was dropped may not be back yet. */
const eraseInPostgres = (statement: string) => (drill: Drill) =>
  until(statement, () => drill.db.pool.query(statement).catch(() => undefined));

const eraseQueue = (drill: Drill) =>
  drill.cluster.backend === 'redis'
    ? drill.cluster.flushRedis()
    : eraseInPostgres('TRUNCATE bullmq.job CASCADE')(drill);

export const FAULTS: readonly Fault[] = [
  { name: 'kill -9 of a child', strike: duringTraining(killChild) },
  { name: 'a corrupt cached dataset', strike: duringTraining(corruptCache) },
  { name: 'the queue erased', strike: whileQueued(eraseQueue) },
  {
    name: "the queue's schema dropped",
    only: 'postgres',
    strike: whileQueued(eraseInPostgres('DROP SCHEMA bullmq CASCADE')),
  },
  { name: 'Redis restarted', only: 'redis', strike: whileQueued((drill) => drill.cluster.crashRedis(outage(drill))) },
  { name: 'Postgres restarted', strike: whileQueued((drill) => drill.cluster.crashPostgres(outage(drill))) },
  { name: 'a worker frozen past its lease', strike: atCommit('is cut off', wakeAfterRerun) },
  { name: 'kill -9 of a worker', strike: duringTraining(killWorker) },
  { name: 'kill -9 of the submitter', strike: killSubmitter },
  {
    name: 'a crash between artifact and commit',
    strike: atCommit('is cut off', killFrozen('lost')),
  },
  { name: 'the same study submitted twice at once', strike: submitTwice },
  {
    name: 'a crash between commit and acknowledgement',
    strike: atCommit('arrives', killFrozen('succeeded')),
  },
  { name: 'a full cache disk', strike: fillCacheDisk },
  { name: 'SIGTERM to a worker', strike: duringTraining(terminateWorker) },
];

export const faultsOn = (backend: Backend) => FAULTS.filter(({ only = backend }) => only === backend);

/** Makes each fault happen in turn, with no wait for recovery between them, and then checks the study. */
export async function inflict(
  drill: Drill,
  faults: readonly Fault[],
  onStruck?: (fault: Fault) => void,
): Promise<void> {
  let stage = '';
  try {
    for (const fault of faults) {
      stage = fault.name;
      await until('the fault to strike', () => fault.strike(drill));
      onStruck?.(fault);
    }
    await drill.finish();
  } catch (error) {
    const state = await drill.describe().catch(messageOf);
    throw new Error(`At or after "${stage}", on ${drill.cluster.backend}: ${messageOf(error)}\n${state}`, {
      cause: error,
    });
  }
}
