import { messageOf } from '@radioprint/core';

/** The part of pino that a worker uses. Errors go in as their message alone: their other fields may hold a password. */
export type Log = Record<
  'debug' | 'info' | 'warn',
  (facts: { event: string; [fact: string]: unknown }, message: string) => void
>;

const REPEAT_AFTER_MS = 60_000;

/** Reports errors that the worker rides out. An outage repeats the same few, so each is told once a minute. */
export function troubleReporter(log: Log): (error: unknown) => void {
  const told = new Set<string>();
  return (error) => {
    const message = messageOf(error).trim() || String((error as NodeJS.ErrnoException).code);
    if (told.has(message)) return;
    told.add(message);
    setTimeout(() => told.delete(message), REPEAT_AFTER_MS).unref();
    log.warn({ event: 'trouble' }, message);
  };
}
