import type { Database } from '@radioprint/store';
import { radioprintHome } from './home.js';

export type Connect = () => Promise<Database>;

export const servicesInUse = () => ({
  location: process.env.DATABASE_URL ? 'DATABASE_URL' : `embedded, in ${radioprintHome()}`,
  queue: process.env.REDIS_URL ? 'Redis' : 'Postgres',
});

/** Connects only if `work` asks to, so that bad input is refused without starting a server. */
export async function withConnection<Result>(work: (connect: Connect) => Promise<Result>): Promise<Result> {
  let opening: Promise<Database> | undefined;
  const open = async () => {
    const { openDatabase } = await import('@radioprint/store');
    const url = process.env.DATABASE_URL;
    return openDatabase(url ? { url } : { home: radioprintHome() });
  };
  try {
    return await work(() => (opening ??= open()));
  } finally {
    await (await opening?.catch(() => undefined))?.close();
  }
}

export function withDatabase<Result>(work: (db: Database) => Promise<Result>): Promise<Result> {
  return withConnection(async (connect) => work(await connect()));
}
