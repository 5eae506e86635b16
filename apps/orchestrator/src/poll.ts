import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '@radioprint/core';
import { tolerateOutages, type Database } from '@radioprint/store';
import { note } from './output.js';

const LONGEST_WAIT_MS = 5000;

/**
 * Reads again and again, until `judge` makes something of what was read. A server named by DATABASE_URL is waited for
 * when it is out of reach, and `judge` is then given nothing. `signal` cuts the wait between reads short.
 */
export async function poll<Value, Verdict>(
  db: Database,
  everyMs: number,
  read: () => Promise<Value>,
  judge: (value?: Value) => Verdict | undefined,
  signal?: AbortSignal,
): Promise<Verdict> {
  let tolerate: ReturnType<typeof tolerateOutages> | undefined;
  for (;;) {
    const startedAt = performance.now();
    let value: Value | undefined;
    try {
      value = await read();
      tolerate = undefined;
    } catch (error) {
      // The embedded server is started again only by the next command.
      if (!process.env.DATABASE_URL || error instanceof InputError) throw error;
      if (!tolerate) note(`Waiting for the database: ${messageOf(error).trim()}`);
      await (tolerate ??= tolerateOutages(db))(error);
    }
    const readMs = performance.now() - startedAt;
    const verdict = judge(value);
    if (verdict !== undefined) return verdict;
    // Counting a large study's tasks takes a while, and must not take a core from them.
    const waitMs = Math.min(LONGEST_WAIT_MS, Math.max(everyMs, 40 * readMs));
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
  }
}
