import { messageOf } from '@radioprint/core';
import {
  commitResult,
  failTask,
  handBackTask,
  readArtifact,
  recordCrash,
  renewLease,
  type ClaimedTask,
  type Database,
} from '@radioprint/store';
import type { TaskSpec } from '@radioprint/study';
import { cacheStored } from '../dataset-cache.js';
import type { TaskRequest } from './messages.js';
import type { Slot, SlotOutcome } from './slot.js';

const HEARTBEAT_MS = 1000;

async function fetchInputs(db: Database, { spec, datasetHash, inputs }: ClaimedTask): Promise<TaskRequest> {
  const hash = inputs.weights;
  return {
    spec: spec as unknown as TaskSpec,
    datasetPath: (await cacheStored(db, datasetHash)).path,
    weights: hash ? { hash, bytes: await readArtifact(db, hash) } : undefined,
  };
}

/** Computes a claimed task while holding its lease, and records how that ended. */
export async function attemptTask(db: Database, task: ClaimedTask, slot: Slot, stopping: AbortSignal): Promise<void> {
  let progress = 0;
  let computing = true;
  const heartbeat = setInterval(() => {
    // A lease is lost when the task was deleted or given to another worker. A missed beat is made up by the next.
    renewLease(db, task, progress).then(
      (held) => (held || !computing ? undefined : slot.stop()),
      () => undefined,
    );
  }, HEARTBEAT_MS);
  try {
    const request = await fetchInputs(db, task);
    const outcome: SlotOutcome = stopping.aborted
      ? { crash: '' }
      : await slot.run(request, (share) => (progress = share));
    computing = false;
    if ('result' in outcome) await commitResult(db, task, outcome.result);
    else if ('error' in outcome) await failTask(db, task, outcome.error);
    else if (stopping.aborted) await handBackTask(db, task);
    else await recordCrash(db, task, outcome.crash);
  } catch (error) {
    await recordCrash(db, task, messageOf(error));
  } finally {
    computing = false;
    clearInterval(heartbeat);
  }
}
