import {
  countTasks,
  findStudy,
  listFailures,
  listStudies,
  liveWorkers,
  studyLabel,
  type Database,
  type Study,
} from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { alignColumns, note, plural, print, printable, printJson } from '../output.js';
import { progressOf } from '../progress.js';

async function statusOf(db: Database, study: Study) {
  const { tasks, runs, trainings } = progressOf(await countTasks(db, study.id));
  const unfinished = study.activeUntil > new Date() ? 'running' : 'paused';
  const finished = tasks.succeeded === tasks.planned ? 'finished' : 'finished with failures';
  const { name, revision, simulated, submittedAt } = study;
  const state = tasks.finished < tasks.planned ? unfinished : finished;
  return { name, revision, state, simulated, submittedAt, runs, trainings, failures: await listFailures(db, study.id) };
}

type Status = Awaited<ReturnType<typeof statusOf>>;

async function statusesOf(db: Database, reference?: string): Promise<Status[]> {
  const studies = reference === undefined ? await listStudies(db) : [await findStudy(db, reference)];
  return Promise.all(studies.map((study) => statusOf(db, study)));
}

function printStudies(statuses: Status[]): void {
  if (statuses.length === 0) return note('There are no studies yet. Try `radioprint run quickstart`.');
  const rows = statuses.map((status) => [
    studyLabel(status),
    status.state,
    `${status.runs.succeeded} of ${status.runs.planned}`,
    `${status.trainings.succeeded} of ${status.trainings.planned}`,
    status.simulated ? 'simulated' : 'from files',
    `${status.submittedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`,
  ]);
  print(alignColumns([['study', 'state', 'runs', 'trainings', 'data', 'submitted'], ...rows]));
}

export function list(options: { format: string }): Promise<void> {
  return withDatabase(async (db) => (options.format === 'json' ? printJson : printStudies)(await statusesOf(db)));
}

export function status(reference: string | undefined, options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const studies = await statusesOf(db, reference);
    const workers = await liveWorkers(db);
    if (options.format === 'json') return printJson({ studies, workers });
    printStudies(studies);
    for (const study of studies) {
      for (const { runs, status, reason } of study.failures) {
        print(printable(`${studyLabel(study)}: ${plural(runs, 'run')} ${status}. ${reason}`));
      }
    }
    for (const { host, pid, slots, queues } of workers) {
      print(printable(`Worker ${pid} on ${host}: ${plural(slots, 'slot')} for ${queues.join(', ')}`));
    }
  });
}
