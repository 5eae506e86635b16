import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { messageOf } from '@radioprint/core';
import { claimTask, retireWorker, type Database } from '@radioprint/store';
import { note } from '../output.js';
import { CODE_VERSION } from '../version.js';
import { attemptTask } from './attempt.js';
import { openQueue } from './queue.js';
import { startReconciler, type Reconciler } from './reconciler.js';
import { SlotPool } from './slot.js';

/** Works on the named queues until `stop` is called, which hands unfinished tasks back and ends every child process. */
export async function startWorker(
  db: Database,
  queueNames: string[],
  slots: number,
): Promise<{ stop(): Promise<void> }> {
  const record = { id: randomUUID(), host: hostname(), pid: process.pid, slots, queues: queueNames };
  const pool = new SlotPool(slots);
  const stopping = new AbortController();

  let lastError = '';
  const onError = (error: unknown) => {
    if (messageOf(error) !== lastError) note(`Worker: ${(lastError = messageOf(error))}`);
  };

  let reconciler: Reconciler | undefined = undefined;
  const onTask = (key: string) =>
    pool.use(async (slot) => {
      const task =
        !stopping.signal.aborted && (await claimTask(db, key, { host: record.host, codeVersion: CODE_VERSION }));
      if (task) await attemptTask(db, task, slot, stopping.signal);
      reconciler?.wake();
    });
  const queues = await Promise.all(
    queueNames.map((name) => openQueue(db, name, { concurrency: slots, onTask, onError })),
  );
  reconciler = startReconciler(db, record, queues, stopping.signal, onError);

  return {
    async stop() {
      stopping.abort();
      await Promise.all([reconciler.stopped, ...pool.slots.map((slot) => slot.stop())]);
      await Promise.all(queues.map((queue) => queue.close()));
      await retireWorker(db, record.id);
    },
  };
}
