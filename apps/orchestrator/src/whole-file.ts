import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@radioprint/core';
import { catchStopSignals } from './signals.js';

export function checkDestination(path: string, { force = false }): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new InputError(`${path} is not a file. Give a file's name.`);
  if (found && !force) throw new InputError(`${path} exists already. Give another name, or add --force to replace it.`);
  if (!existsSync(dirname(path))) throw new InputError(`There is no folder ${dirname(path)}.`);
}

/** The file appears only when it is whole. */
export async function writeWholeFile(path: string, bytes: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  try {
    await pipeline(bytes, createWriteStream(partial, { flags: 'wx', flush: true }), { signal: catchStopSignals() });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
