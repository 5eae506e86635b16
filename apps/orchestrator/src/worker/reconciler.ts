import { announceWorker, queuedTasks, releaseTasks, rescueTasks, type Database } from '@radioprint/store';
import type { TaskQueue } from './queue.js';

const RELEASE_EVERY_MS = 500;
const REPAIR_EVERY_MS = 3000;

export interface Reconciler {
  /** Asks for a pass now, because a task has left the queue or has finished. */
  wake(): void;
  /** Resolves after `stopping`, once the last pass is over. */
  stopped: Promise<void>;
}

/** Keeps the queues in step with the tasks in Postgres, which are the record. */
export function startReconciler(
  db: Database,
  worker: Parameters<typeof announceWorker>[1],
  queues: TaskQueue[],
  stopping: AbortSignal,
  onError: (error: unknown) => void,
): Reconciler {
  let repairedAt = -Infinity;
  async function pass(): Promise<void> {
    if (performance.now() - repairedAt > REPAIR_EVERY_MS) {
      await announceWorker(db, worker);
      await rescueTasks(db);
      // Puts back whatever the queue has lost.
      for (const queue of queues) await queue.deliver(await queuedTasks(db, queue.name));
      repairedAt = performance.now();
    }
    for (const queue of queues) await queue.deliver(await releaseTasks(db, queue.name));
  }

  let wake = () => {};
  async function loop(): Promise<void> {
    while (!stopping.aborted) {
      // Made before the pass, so that a call to `wake` during it is not lost.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      await pass().catch(onError);
      const timer = setTimeout(wake, RELEASE_EVERY_MS);
      await woken;
      clearTimeout(timer);
    }
  }
  stopping.addEventListener('abort', () => wake());
  return { wake: () => wake(), stopped: loop() };
}
