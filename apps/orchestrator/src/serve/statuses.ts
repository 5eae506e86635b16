import type { StudyStatus } from '@radioprint/api';
import {
  activeStudyIds,
  countOpenWork,
  hostSlowness,
  isImported,
  listFailures,
  liveWorkers,
  pageOfStudies,
  studyLabel,
  type Database,
  type OpenWork,
} from '@radioprint/store';
import { FINISHED, stateOf } from '../progress.js';
import { withoutPaths } from './private-paths.js';
import type { Services } from './register.js';
import { secondsLeft, type Capacity } from './time-left.js';

const MOST_FAILURES = 10;

const isUnfinished = ({ status }: OpenWork) => !FINISHED.includes(status);
const total = (groups: OpenWork[], of: 'runs' | 'tasks', status?: OpenWork['status']) =>
  groups.reduce((sum, group) => sum + ((status ?? group.status) === group.status ? group[of] : 0), 0);

async function capacitiesFor(db: Database, queues: Set<string>): Promise<Capacity[]> {
  const slowness = new Map<string, Promise<number | undefined>>();
  const parts = (queues.size > 0 ? await liveWorkers(db) : []).flatMap(({ host, slots, pausedBecause, ...worker }) =>
    worker.queues
      .filter((queue) => queues.has(queue))
      .map(async (queue) => ({
        queue,
        slots: pausedBecause ? 0 : slots,
        slowness: (await slowness.getOrInsertComputed(`${queue} ${host}`, () => hostSlowness(db, host, queue))) || 1,
      })),
  );
  return Promise.all(parts);
}

export async function pageOfStatuses({ db, localWorker }: Services, page: Parameters<typeof pageOfStudies>[1]) {
  const [{ studies, ...listed }, active] = await Promise.all([pageOfStudies(db, page), activeStudyIds(db)]);
  const work = await countOpenWork(db, [...new Set([...studies.map((study) => study.id), ...active])]);
  const inHand = work.filter((group) => active.has(group.studyId) && isUnfinished(group));
  const capacities = await capacitiesFor(db, new Set(inHand.map((group) => group.queue)));
  const isServed = (queue: string) => localWorker?.serves(queue) || capacities.some((part) => part.queue === queue);

  const statuses = studies.map(async (study): Promise<StudyStatus> => {
    const { id, name, revision, simulated, priority, axes, repeats } = study;
    const own = work.filter((group) => group.studyId === id);
    const unfinished = total(own.filter(isUnfinished), 'tasks');
    const failed = total(own, 'tasks') - unfinished;
    const state = stateOf(study, { active: active.has(id), unfinished, failed });
    const planned = study.cells * repeats;
    const queues = new Set(inHand.filter((group) => group.studyId === id).map((group) => group.queue));
    const failures = failed > 0 ? (await listFailures(db, id)).slice(0, MOST_FAILURES) : [];
    return {
      ...{ label: studyLabel(study), name, revision, state, simulated, priority, axes, repeats },
      imported: isImported(study),
      submittedAt: study.submittedAt.toISOString(),
      runs: {
        planned,
        succeeded: planned - total(own, 'runs'),
        diverged: total(own, 'runs', 'diverged'),
        failed: total(own, 'runs', 'failed'),
      },
      runningTasks: total(own, 'tasks', 'running'),
      secondsLeft: state === 'running' ? secondsLeft(id, inHand, capacities) : null,
      unserved: [...queues].filter((queue) => !isServed(queue)),
      failures: failures.map((failure) => ({ ...failure, reason: withoutPaths(failure.reason) ?? '' })),
    };
  });
  return { ...listed, items: await Promise.all(statuses) };
}

export async function statusOf(services: Services, id: number): Promise<StudyStatus> {
  return (await pageOfStatuses(services, { id })).items[0];
}
