import { availableParallelism, constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '@radioprint/core';
import { missingEngine } from '@radioprint/engine';
import {
  countTasks,
  keepStudyActive,
  pauseStudy,
  storeArtifactFile,
  studyLabel,
  submitStudy,
  type Database,
} from '@radioprint/store';
import { withConnection } from '../connection.js';
import { radioprintHome } from '../home.js';
import { loadStudy } from '../load-study.js';
import { formatDuration, note, plural } from '../output.js';
import { progressBar, progressOf, type Progress } from '../progress.js';
import { printReport } from '../report/print.js';
import type { Format } from '../report/tables.js';

const POLL_MS = 250;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Works until the study has finished, or until a signal, which it returns. */
async function work(db: Database, studyId: number, queues: string[], slots: number, start: Progress) {
  let signal: NodeJS.Signals | undefined;
  // The handlers stay, because npm passes Ctrl-C on and so it arrives twice.
  for (const name of STOP_SIGNALS) process.on(name, () => (signal ??= name));

  await keepStudyActive(db, studyId);
  const { startWorker } = await import('../worker/worker.js');
  const worker = await startWorker(db, queues, slots);
  const bar = progressBar(start);
  try {
    while (!signal) {
      const polledAt = performance.now();
      await keepStudyActive(db, studyId);
      const progress = progressOf(await countTasks(db, studyId));
      if (progress.tasks.planned === 0) throw new Error('The study was deleted while it ran.');
      if (progress.tasks.finished === progress.tasks.planned) return undefined;
      bar.show(progress);
      // Counting a large study's tasks takes a while, and must not take a core from them.
      await sleep(Math.min(5000, Math.max(POLL_MS, 40 * (performance.now() - polledAt))));
    }
    return signal;
  } finally {
    bar.clear();
    await worker.stop();
    await pauseStudy(db, studyId);
  }
}

export function run(reference: string, options: { set: string[]; slots?: number; format: Format }): Promise<number> {
  return withConnection(async (connect) => {
    const { plan, datasets } = await loadStudy(reference, options.set, connect);
    for (const engine of new Set(plan.cells.map((cell) => cell.settings.engine))) {
      const missing = missingEngine(engine, radioprintHome());
      if (missing) throw new InputError(`${reference}: engine is ${engine}. ${missing}`);
    }
    if (process.env.REDIS_URL) await (await import('../worker/queue.js')).checkRedis(process.env.REDIS_URL);

    const db = await connect();
    for (const { hash, path } of datasets) await storeArtifactFile(db, hash, path);
    const { study, superseded } = await submitStudy(db, plan);
    if (superseded) {
      note(
        `This study differs from the last one named "${study.name}", so it is a revision of its own: ` +
          `${studyLabel(study)}. The other's results stay as they are, under ${studyLabel(superseded)}.`,
      );
    }

    const start = progressOf(await countTasks(db, study.id));
    const { tasks, runs, trainings } = start;
    const size = `${studyLabel(study)}: ${plural(runs.planned, 'run')} from ${plural(trainings.planned, 'training')}.`;
    if (tasks.finished === tasks.planned) {
      note(`${size} Nothing to compute.`);
    } else {
      const slots = options.slots ?? availableParallelism();
      const toTrain = plural(trainings.planned - trainings.finished, 'training');
      const toEvaluate = plural(runs.planned - runs.finished, 'evaluation');
      note(`${size} Computing ${toTrain} and ${toEvaluate} on ${plural(slots, 'slot')}.`);
      const startedAt = performance.now();
      const signal = await work(db, study.id, [...new Set(plan.tasks.map((task) => task.queue))], slots, start);
      if (signal) {
        note('Stopped. What has finished is stored, and the same command carries on.');
        return 128 + constants.signals[signal];
      }
      note(`Finished in ${formatDuration((performance.now() - startedAt) / 1000)}.`);
    }

    await printReport(db, study, { format: options.format });
    const end = progressOf(await countTasks(db, study.id)).tasks;
    return end.succeeded === end.planned ? 0 : 1;
  });
}
