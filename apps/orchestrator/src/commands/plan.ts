import { statSync } from 'node:fs';
import { availableParallelism, hostname } from 'node:os';
import { finishedTaskKeys, hostSlowness, type Database } from '@radioprint/store';
import type { PlannedTask } from '@radioprint/study';
import { withConnection } from '../connection.js';
import { loadStudy, type LoadedStudy } from '../load-study.js';
import { alignColumns, formatBytes, formatDuration, plural, print, printJson } from '../output.js';

/** Postgres rows and indexes of a task, its attempt and its metrics. */
const ROW_BYTES_PER_TASK = 5000;

/** What a study would cost on `slots`. `measured` says that the time rests on this machine's trainings. */
export async function summarizePlan(db: Database, { plan, datasets }: LoadedStudy, slots = availableParallelism()) {
  const cached = await finishedTaskKeys(
    db,
    plan.tasks.map((task) => task.key),
  );
  const pending = plan.tasks.filter((task) => !cached.has(task.key));
  const trainings = plan.tasks.filter((task) => task.kind === 'train');
  const total = (of: (task: PlannedTask) => number) => pending.reduce((sum, task) => sum + of(task), 0);

  const slowness = new Map<string, number | undefined>();
  for (const queue of new Set(pending.map((task) => task.queue)))
    slowness.set(queue, await hostSlowness(db, hostname(), queue));
  const secondsOf = (task: PlannedTask) => task.estimatedSeconds * (slowness.get(task.queue) ?? 1);
  const longest = pending.reduce((most, task) => Math.max(most, secondsOf(task)), 0);

  return {
    measured: ![...slowness.values()].includes(undefined),
    study: plan.name,
    simulated: plan.simulated,
    axes: plan.axes,
    cells: plan.cells.length,
    repeats: plan.repeats,
    runs: plan.runs.length,
    trainings: trainings.length,
    cached: {
      runs: plan.runs.filter((run) => cached.has(run.taskKey)).length,
      trainings: trainings.filter((task) => cached.has(task.key)).length,
    },
    slots,
    estimatedSeconds: Math.ceil(Math.max(longest, total(secondsOf) / slots)),
    estimatedBytes: total((task) => task.estimatedBytes + ROW_BYTES_PER_TASK),
    datasets: datasets.map(({ hash, path, index }) => ({
      hash,
      bytes: statSync(path).size,
      bursts: index.bursts,
      shape: index.shape,
      transmitters: index.transmitters.values.length,
    })),
  };
}

export function plan(reference: string, options: { set: string[]; slots?: number; format: string }): Promise<void> {
  return withConnection(async (connect) => {
    const loaded = await loadStudy(reference, options.set, connect);
    const { measured, ...summary } = await summarizePlan(await connect(), loaded, options.slots);
    if (options.format === 'json') return printJson(summary);

    const basis = measured ? "from this machine's trainings" : 'for a nominal core';
    const { axes, slots, estimatedBytes } = summary;
    print(
      alignColumns([
        ['study', summary.study + (summary.simulated ? ' (simulated data)' : '')],
        ...summary.datasets.map(({ bursts, shape, transmitters, bytes }) => [
          'dataset',
          `${plural(bursts, 'burst')} of ${shape.join('×')} from ${plural(transmitters, 'transmitter')}, ${formatBytes(bytes)}`,
        ]),
        ['cells', `${summary.cells}${axes.length ? ` (${axes.join(', ')})` : ''}`],
        ['repeats', `${summary.repeats}`],
        ['runs', `${summary.runs}, ${summary.cached.runs} cached`],
        ['trainings', `${summary.trainings}, ${summary.cached.trainings} cached`],
        [
          'time',
          estimatedBytes > 0
            ? `about ${formatDuration(summary.estimatedSeconds)} on ${plural(slots, 'slot')}, ${basis}`
            : 'none',
        ],
        ['storage', estimatedBytes > 0 ? `about ${formatBytes(estimatedBytes)} more, besides the data` : 'no more'],
      ]),
    );
  });
}
