import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { describeDatabase } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { cacheFolder, radioprintHome } from '../home.js';
import { alignColumns, formatBytes, note, print, printJson } from '../output.js';

export function status(options: { format: string }): Promise<void> {
  return withDatabase(async (db) => {
    const summary = {
      location: process.env.DATABASE_URL ? 'DATABASE_URL' : `embedded, in ${radioprintHome()}`,
      queue: process.env.REDIS_URL ? 'Redis' : 'Postgres',
      ...(await describeDatabase(db)),
    };
    if (options.format === 'json') return printJson(summary);
    const rows = Object.entries(summary).map(([key, value]) =>
      key === 'bytes' ? ['size', formatBytes(summary.bytes)] : [key, `${value}`],
    );
    print(alignColumns(rows));
  });
}

export function migrate(): Promise<void> {
  // Opening a database migrates it.
  return withDatabase(async (db) => note(`The database is at migration ${(await describeDatabase(db)).migration}.`));
}

export function open(): Promise<void> {
  return withDatabase(async (db) => {
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    print(db.url);
    note('Connect with psql, pandas or R. This address holds the password, and works until Ctrl-C.');
    const keepAlive = setInterval(() => undefined, 60_000);
    await stopped;
    clearInterval(keepAlive);
  });
}

export async function clearCache(): Promise<void> {
  await rm(cacheFolder(), { recursive: true, force: true });
  note(`Emptied ${cacheFolder()}.`);
}
