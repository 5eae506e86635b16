import { liveWorkers, pendingQueues, type Database } from '@radioprint/store';

/** By the id of an active study, the queues in which it has tasks that no live worker would take. */
export async function unservedQueues(db: Database): Promise<Map<number, string[]>> {
  const served = new Set((await liveWorkers(db)).flatMap((worker) => worker.queues));
  const unserved = new Map<number, string[]>();
  for (const { studyId, queue } of await pendingQueues(db)) {
    if (!served.has(queue)) unserved.getOrInsert(studyId, []).push(queue);
  }
  return unserved;
}
