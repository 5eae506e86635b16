import { once } from 'node:events';
import { createReader, type ReaderOptions } from '@radioprint/store';
import { withDatabase } from '../connection.js';
import { note, print } from '../output.js';
import { catchStopSignals } from '../signals.js';

export function reader(name: string | undefined, { trusted }: ReaderOptions): Promise<void> {
  const embedded = !process.env.DATABASE_URL;
  return withDatabase(async (db) => {
    const url = await createReader(db, { name, embedded, trusted });
    const stopped = embedded && once(catchStopSignals(), 'abort');
    print(url);
    note(`This address reads the review_ views. It holds a new password${embedded ? ', and works until Ctrl-C' : ''}.`);
    const keepAlive = setInterval(() => undefined, 60_000);
    await stopped;
    clearInterval(keepAlive);
  });
}
