import { setTimeout as sleep } from 'node:timers/promises';
import { modelCost, type NetworkSettings } from '@radioprint/models';
import type { Database } from '@radioprint/store';
import { median, type Benchmark, type Measurement } from '../benchmark.js';
import { BACKENDS, withCluster, type LocalCluster } from './local-cluster.js';
import { childrenOf, residentMegabytes, until } from './processes.js';
import { SMALL_STUDY } from './small-study.js';
import {
  metricsOnly,
  secondsToFinish,
  startWaitingWorkers,
  submitWaiting,
  withArtifacts,
  type RunShape,
} from './waiting-study.js';

type Figures = Record<string, number>;

/** Measures on each queue backend. The headline is the worse one's `value`. */
function onEachBackend(
  unit: string,
  worse: typeof Math.max,
  measure: (cluster: LocalCluster) => Promise<{ value: number } & Figures>,
): Benchmark {
  return async () => {
    const details: Figures = {};
    for (const backend of BACKENDS) {
      const { value, ...others } = await withCluster(backend, measure);
      details[backend] = value;
      for (const [name, figure] of Object.entries(others)) details[`${backend}, ${name}`] = figure;
    }
    return { ours: worse(...BACKENDS.map((backend) => details[backend])), unit, details };
  };
}

const weightBytes = (network: NetworkSettings) =>
  4 * modelCost({ network, loss: { kind: 'softmax' }, inputShape: [1024, 2], classes: 10, jointOva: false }).parameters;

/** One idle worker with two slots and no child started yet, and a minute of one-second tasks for each slot. */
const overhead = (shape: () => RunShape) =>
  onEachBackend('percent', Math.max, async (cluster) => {
    const idealSeconds = 60;
    await startWaitingWorkers(cluster, 1, 2);
    const study = await submitWaiting(cluster.db, 'overhead', idealSeconds, shape());
    return { value: 100 * ((await secondsToFinish(cluster.db, study)) / idealSeconds - 1) };
  });

/** Over the next `seconds`, once the children have started: tasks finished per second, and slots computing at a time. */
async function steadyState({ prisma }: Database, slots: number, seconds: number) {
  await until('the slots to warm up', async () => (await prisma.attempt.count()) > 5 * slots, 500);
  await sleep(seconds * 1000);
  const [rates] = await prisma.$queryRaw<{ tasks: number; computing: number }[]>`
    SELECT count(*) / ${seconds}::float8 AS tasks, sum(compute_seconds) / ${seconds} AS computing FROM attempt
    WHERE outcome = 'succeeded' AND finished_at BETWEEN now() - make_interval(secs => ${seconds}) AND now()`;
  return rates;
}

const slots64 = onEachBackend('percent busy', Math.min, async (cluster) => {
  const { db } = cluster;
  await submitWaiting(db, 'huge', 100_000, metricsOnly(1));
  // Otherwise the submission would still be going to disk during the measurement.
  await db.pool.query('CHECKPOINT');
  await startWaitingWorkers(cluster, 4, 16);
  const { computing } = await steadyState(db, 64, 30);
  const small = await submitWaiting(db, 'small', 10, metricsOnly(1));
  return { value: (100 * computing) / 64, 's for 10 runs submitted behind': await secondsToFinish(db, small) };
});

/** Tasks that take no time at all, so that the workers and servers are all there is to wait for. */
async function capacity(): Promise<Measurement> {
  const rate = (shape: RunShape) =>
    withCluster('redis', async (cluster) => {
      await submitWaiting(cluster.db, 'capacity', 20_000, shape);
      await startWaitingWorkers(cluster, 2, 8);
      return (await steadyState(cluster.db, 16, 25)).tasks;
    });
  const details: Figures = { 'metrics only': await rate(metricsOnly(0)) };
  const rates = [];
  for (const width of [16, 64]) {
    const bytes = weightBytes({ kind: 'resnet1d', width });
    rates.push(await rate(withArtifacts(0, bytes)));
    details[`${(bytes / 1e6).toPrecision(2)} MB of weights`] = rates.at(-1)!;
  }
  return { ours: rates[0], unit: 'tasks/s', details };
}

/** From kill -9 of a worker to its task's start on another, with default timings. The worst of three. */
const recovery = onEachBackend('s', Math.max, async (cluster) => {
  const { prisma } = cluster.db;
  const workers = await startWaitingWorkers(cluster, 4, 1);
  await submitWaiting(cluster.db, 'long', 1, metricsOnly(3600));
  const heldByLiving = () => {
    const living = workers.filter((worker) => worker.running).map((worker) => worker.pid);
    return prisma.attempt.findFirst({ where: { outcome: null, pid: { in: living } } });
  };
  const delays = [];
  for (let kill = 1; kill < workers.length; kill++) {
    const { pid } = await until('the task to start', heldByLiving);
    await sleep(1000 * kill);
    const killedAt = performance.now();
    await workers.find((worker) => worker.pid === pid)!.kill();
    await until('the task to start again', heldByLiving);
    delays.push((performance.now() - killedAt) / 1000);
  }
  return { value: Math.max(...delays) };
});

/** How much a worker and its child grow from the second fifth of 1,000 real trainings and their evaluations to the last. */
function workerMemory(): Promise<Measurement> {
  return withCluster('postgres', async (cluster) => {
    const [worker] = await cluster.startWorkers(1, ['--slots', '1']);
    // Two losses, and so several graphs that take turns.
    const study = { ...SMALL_STUDY, loss: ['softmax', 'aam'], training: { epochs: 3, batch: 16 }, repeats: 500 };
    await cluster.command('submitter', ['submit', cluster.writeStudy(study)]).succeeds();
    const child = await until('a child', () => childrenOf(worker).at(0));
    const fifths = Array.from({ length: 5 }, () => ({ worker: [] as number[], child: [] as number[] }));
    for (let trained = 0; trained < 1000; trained += 10) {
      const finished = () => cluster.db.prisma.task.count({ where: { kind: 'train', status: 'succeeded' } });
      await until('ten more trainings', async () => (await finished()) >= trained + 10, 200);
      fifths[Math.floor(trained / 200)].worker.push(residentMegabytes(worker.pid));
      fifths[Math.floor(trained / 200)].child.push(residentMegabytes(child));
    }
    if (!childrenOf(worker).includes(child)) throw new Error('The child was replaced meanwhile.');
    const sizes = (of: 'worker' | 'child') => fifths.map((fifth) => Math.round(median(fifth[of])));
    const total = (fifth: number) => sizes('worker')[fifth] + sizes('child')[fifth];
    const details = { 'worker, by fifth': sizes('worker').join(' '), 'child, by fifth': sizes('child').join(' ') };
    return { ours: total(4) - total(1), unit: 'MB', details };
  });
}

export const CLUSTER_BENCHMARKS: Record<string, Benchmark> = {
  overhead: overhead(() => metricsOnly(1)),
  'overhead-artifacts': overhead(() => withArtifacts(1, weightBytes({ kind: 'resnet1d', width: 16 }))),
  'slots-64': slots64,
  capacity,
  recovery,
  'worker-memory': workerMemory,
};
