import { setTimeout as sleep } from 'node:timers/promises';
import { tolerateOutages } from '@radioprint/store';
import type { WorkerContext } from './context.js';

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2000;

/** Repeats `work` for as long as the database is out of reach, so that an outage costs no finished computation. */
export async function persist<Result>(
  { db, onTrouble, stopped }: WorkerContext,
  work: () => Promise<Result>,
): Promise<Result> {
  const tolerate = tolerateOutages(db);
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      return await work();
    } catch (error) {
      await tolerate(error);
      onTrouble(error);
      await sleep(waitMs, undefined, { signal: stopped });
    }
  }
}
