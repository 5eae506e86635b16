import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Random } from '@radioprint/core';
import { deleteStudies, listStudies, readArtifact, type Database } from '@radioprint/store';
import { withCluster, type LocalCluster, type WorkerProgram } from './local-cluster.js';
import { childrenOf, until, type Program } from './processes.js';
import { SMALL_STUDY, smallStudySubmitter } from './small-study.js';

/** Far shorter than the defaults, so that a drill spends its time on faults and not on waiting. */
export const LEASE_SECONDS = 3;
const WORKER_FLAGS = ['--slots', '1', '--lease', `${LEASE_SECONDS}`, '--checkpoint-every', '0.05'];
const WORKERS = 2;

/** All that was computed: metrics, curves, and the hashes of weights, detectors and scores. */
export type Results = { key: string; artifacts: { hash: string }[] }[];

function readTasks(db: Database): Promise<Results> {
  return db.prisma.task.findMany({
    orderBy: { key: 'asc' },
    select: {
      key: true,
      status: true,
      reason: true,
      confusion: true,
      metrics: { orderBy: { name: 'asc' } },
      epochs: { orderBy: { epoch: 'asc' } },
      artifacts: { orderBy: { role: 'asc' } },
    },
  });
}

/** From `radioprint run`, which is too quick to write a checkpoint. */
export function undisturbedResults(): Promise<Results> {
  return withCluster('postgres', async (cluster) => {
    await cluster.command('alone', ['run', cluster.writeStudy(SMALL_STUDY), '--slots', '1']).succeeds();
    return readTasks(cluster.db);
  });
}

/** Has a cluster compute one study over and over, for faults to disturb, and checks it each time. */
export class Drill {
  readonly db: Database;
  readonly random: Random;
  readonly tally = { studies: 0, attempts: 0, resumed: 0 };
  /** Those that should be alive. */
  workers: WorkerProgram[];
  /** Those whose children may still be about. */
  private unchecked: WorkerProgram[] = [];
  private submitter?: ReturnType<typeof smallStudySubmitter>;

  constructor(
    readonly cluster: LocalCluster,
    private readonly expected: Results,
    seed: number,
  ) {
    this.db = cluster.db;
    this.random = new Random([seed, 'drill']);
    this.workers = Array.from({ length: WORKERS }, () => this.startWorker());
  }

  startWorker(wrapperFor?: (cache: string) => string[]): WorkerProgram {
    const worker = this.cluster.startWorker(WORKER_FLAGS, wrapperFor);
    this.unchecked.push(worker);
    return worker;
  }

  /** Makes sure that the worker is dead, and starts another. */
  async replace(worker: WorkerProgram): Promise<void> {
    await worker.kill();
    this.workers = [...this.workers.filter((other) => other !== worker), this.startWorker()];
  }

  submit(): Program {
    return this.cluster.command('submitter', ['submit', this.cluster.writeStudy(SMALL_STUDY)]);
  }

  async hasWork(): Promise<boolean> {
    for (const { running, name, lastLines } of this.workers) assert(running, `${name} ended by itself:\n${lastLines}`);
    return (await this.db.prisma.task.count({ where: { status: { notIn: ['succeeded', 'diverged', 'failed'] } } })) > 0;
  }

  /** Waits for `condition` while there is work. Gives nothing if the study finishes first. */
  async whileWorking<Value>(what: string, condition: () => Promise<Value>): Promise<NonNullable<Value> | undefined> {
    const { value } = await until(what, async () => {
      const value = await condition();
      return value ? { value } : !(await this.hasWork()) && { value: undefined };
    });
    return value;
  }

  async keepWorking(): Promise<void> {
    if (await this.hasWork()) return;
    await this.finish();
    const submit = await (this.submitter ??= smallStudySubmitter(this.db, join(this.cluster.folder, 'dataset')));
    await submit();
  }

  workersReady(): Promise<unknown> {
    return Promise.all(this.workers.map((worker) => worker.says('"event":"ready"')));
  }

  /** Waits for the study, if there is one, checks that the faults have left no mark on it, and deletes it. */
  async finish(): Promise<void> {
    const { db } = this;
    const studies = await listStudies(db);
    if (studies.length === 0) return;
    assert.equal(studies.length, 1, 'The study is stored more than once.');
    await until('the study to finish', async () => !(await this.hasWork()));

    const tasks = await readTasks(db);
    assert.deepEqual(tasks, this.expected);
    for (const { hash } of tasks.flatMap((task) => task.artifacts)) await readArtifact(db, hash);
    const attempts = await db.prisma.attempt.findMany({ orderBy: { taskKey: 'asc' } });
    const committed = attempts.filter(({ outcome }) => outcome === 'succeeded').map(({ taskKey }) => taskKey);
    const keys = tasks.map(({ key }) => key);
    assert.deepEqual(committed, keys, 'Each task must have exactly one result.');
    assert(
      attempts.every(({ outcome }) => outcome !== null),
      'An attempt is stuck as running.',
    );
    const dead = this.unchecked.filter((worker) => !worker.running);
    this.unchecked = this.unchecked.filter((worker) => worker.running);
    await until("dead workers' children to end", () => childrenOf(...dead).length === 0);

    this.tally.studies++;
    this.tally.attempts += attempts.length;
    this.tally.resumed += attempts.filter(({ resumed }) => resumed).length;
    await deleteStudies(db, [studies[0].id]);
  }

  /** What the cluster was doing, for a failure's message. */
  async describe(): Promise<string> {
    const tasks = await this.db.prisma.task.findMany({ select: { key: true, status: true, reason: true } });
    const logs = this.workers.map(({ name, lastLines }) => `${name}:\n${lastLines}`);
    return [...tasks.map((task) => JSON.stringify(task)), ...logs].join('\n');
  }
}
