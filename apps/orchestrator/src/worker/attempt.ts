import { messageOf } from '@radioprint/core';
import { commitResult, failTask, handBackTask, recordCrash, type TaskResult } from '@radioprint/store';
import { failureOf } from './blame.js';
import { compute, type Assignment } from './computation.js';
import type { WorkerContext } from './context.js';
import type { Failure } from './messages.js';
import { persist } from './persist.js';
import type { SlotPool } from './slots.js';

export interface AttemptEnd {
  /** `declined`: this machine could not do it. `lost`: it had been taken away, so nothing was stored. */
  outcome: 'succeeded' | 'diverged' | 'failed' | 'crashed' | 'declined' | 'interrupted' | 'lost';
  reason?: string;
  /** Whether this may show that the worker is broken. */
  suspect?: boolean;
}

/** Records an ending through a write that is refused if the task has been taken away. */
async function record(context: WorkerContext, end: AttemptEnd, write: () => Promise<boolean>): Promise<AttemptEnd> {
  if (await persist(context, write)) return end;
  const hadResult = end.outcome === 'succeeded' || end.outcome === 'diverged';
  const reason = `The task is no longer this attempt's${hadResult ? ', so its commit was refused' : ''}.`;
  return { outcome: 'lost', reason };
}

/** Computes a claimed task, and records how that ended. From `onResult` on, it has no use for its slot. */
export async function attemptTask(
  context: WorkerContext,
  pool: SlotPool,
  assignment: Assignment,
  onResult: () => void,
): Promise<AttemptEnd> {
  const { db } = context;
  const { task, slot, lease } = assignment;
  const handBack = (end: AttemptEnd) => record(context, end, () => handBackTask(db, task, end.reason));
  const crash = (reason: string) =>
    record(context, { outcome: 'crashed', reason, suspect: true }, () => recordCrash(db, task, reason));

  function commit(result: TaskResult): Promise<AttemptEnd> {
    return record(context, { outcome: result.status }, () => commitResult(db, task, result)).catch((error: unknown) =>
      crash(`Its result could not be stored: ${messageOf(error)}`),
    );
  }

  function fail({ blame, reason }: Failure): Promise<AttemptEnd> {
    if (lease.recalled.signal.aborted) return handBack({ outcome: 'interrupted' });
    switch (blame) {
      case 'input':
      case 'code':
        return record(context, { outcome: 'failed', reason, suspect: blame === 'code' }, () =>
          failTask(db, task, reason),
        );
      case 'machine':
        return handBack({ outcome: 'declined', reason, suspect: true });
      case 'memory':
        if (!pool.close(slot)) return crash(`Out of memory, with ${slot.place.name} to itself. ${reason}`);
        return handBack({
          outcome: 'interrupted',
          reason: `Out of memory, so ${slot.place.name} loses a slot. ${reason}`,
        });
      case 'chance':
        return crash(reason);
    }
  }

  const answer = await compute(context, assignment).catch((error: unknown) => failureOf(error, 'chance'));
  switch (answer.type) {
    case 'result':
      onResult();
      return commit(answer.result);
    case 'failure':
      return fail(answer);
    case 'tainted':
      return handBack({
        outcome: 'interrupted',
        reason: 'The cached dataset was written to meanwhile.',
        suspect: true,
      });
    default:
      return handBack({ outcome: 'interrupted' });
  }
}
