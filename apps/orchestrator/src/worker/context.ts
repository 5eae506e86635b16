import type { Database } from '@radioprint/store';
import type { Log } from './log.js';
import type { WorkerSettings } from './settings.js';

/** What all the parts of one worker share. */
export interface WorkerContext {
  db: Database;
  settings: WorkerSettings;
  log: Log;
  /** Reports an error that the worker rides out. */
  onTrouble: (error: unknown) => void;
  /** No more tasks are taken, and those in hand are handed back. */
  stopping: AbortSignal;
  /** The worker is gone, whatever it still had in hand. */
  stopped: AbortSignal;
}
