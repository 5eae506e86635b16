import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { storeArtifact, submitStudy, type Database, type Study } from '@radioprint/store';
import { queueOf } from '@radioprint/study';
import type { LocalCluster } from './local-cluster.js';
import { until } from './processes.js';
import type { WaitingSpec } from './waiting-task.js';

const WAITING_TASK = fileURLToPath(new URL('./waiting-task.js', import.meta.url));
/** As many as a real evaluation stores. */
const METRICS = 11;

export function startWaitingWorkers(cluster: LocalCluster, workers: number, slots: number) {
  return cluster.startWorkers(workers, ['--slots', `${slots}`, '--task-program', WAITING_TASK]);
}

export type RunShape = Record<'train' | 'evaluate', WaitingSpec>;

export function metricsOnly(seconds: number): RunShape {
  const spec = { seconds, metrics: METRICS, epochs: 0, artifactBytes: {} };
  return { train: spec, evaluate: spec };
}

export const withArtifacts = (seconds: number, weights: number): RunShape => ({
  train: { seconds, metrics: 0, epochs: 60, artifactBytes: { weights } },
  // The scores of 5,000 test bursts.
  evaluate: { seconds, metrics: METRICS, epochs: 0, artifactBytes: { detector: 20_000, scores: 120_000 } },
});

/** Each run is a training and an evaluation that needs it. */
export async function submitWaiting(db: Database, name: string, runs: number, shape: RunShape): Promise<Study> {
  const common = {
    queue: queueOf('onnx'),
    datasetHash: await storeArtifact(db, Buffer.from('bursts')),
    estimatedSeconds: 1,
  };
  const keys = Array.from({ length: runs }, (_, run) => {
    const [train, evaluate] = ['train', 'evaluate'].map((kind) =>
      createHash('sha256').update(`${name} ${kind} ${run}`).digest('hex'),
    );
    return { train, evaluate };
  });
  const submission = {
    name,
    fingerprint: name,
    definition: {},
    axes: [],
    repeats: runs,
    simulated: true,
    cells: [{ axisValues: {}, settings: {} }],
    splits: [{ key: name, authorized: [], unknown: [], knownOutliers: [], validationUnknowns: [] }],
    tasks: keys.flatMap(({ train, evaluate }) => [
      { ...common, key: train, kind: 'train' as const, spec: shape.train },
      { ...common, key: evaluate, kind: 'evaluate' as const, spec: shape.evaluate, inputKey: train },
    ]),
    runs: keys.map(({ evaluate }, repeat) => ({ cellPosition: 0, repeat, taskKey: evaluate, splitKey: name })),
  };
  return (await submitStudy(db, submission, { detached: true })).study;
}

/** From the submission to the last commit, by the database's clock. */
export async function secondsToFinish({ prisma }: Database, { id: studyId }: Study): Promise<number> {
  const unfinished = () => prisma.studyTask.findFirst({ where: { studyId, queue: { not: null } } });
  await until('the study to finish', async () => !(await unfinished()), 1000);
  const [{ seconds, failed }] = await prisma.$queryRaw<{ seconds: number; failed: boolean }[]>`
    SELECT extract(epoch FROM max(finished_at) - min(study.created_at))::float8 AS seconds, bool_or(outcome <> 'succeeded') AS failed
    FROM study JOIN study_task ON study_id = id JOIN attempt USING (task_key) WHERE id = ${studyId}`;
  if (failed) throw new Error('An attempt did not succeed.');
  return seconds;
}
