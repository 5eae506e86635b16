import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds the embedded database and the caches. */
export function radioprintHome(): string {
  return resolve(process.env.RADIOPRINT_HOME || join(homedir(), '.radioprint'));
}

/** Datasets by hash. Anything in it can be fetched, read or simulated again. */
export function cacheFolder(): string {
  return join(radioprintHome(), 'cache');
}
