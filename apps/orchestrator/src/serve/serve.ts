import { once } from 'node:events';
import { isLoopback, listen } from '@radioprint/http';
import { withDatabase } from '../connection.js';
import { note, print } from '../output.js';
import { createLog } from '../server-log.js';
import { catchStopSignals } from '../signals.js';
import { Helpers } from './helpers.js';
import { prepareLocalWorker } from './local-worker.js';
import { createDashboardServer } from './server.js';

/** A download that nobody reads must not keep the server from stopping. */
const CLOSE_WITHIN_MS = 2000;

interface ServeOptions {
  host: string;
  port: number;
  requireToken?: boolean;
  worker?: boolean;
  device: string;
  slots?: number;
}

export async function serve({ host, port, requireToken, ...options }: ServeOptions): Promise<void> {
  const { worker = !process.env.DATABASE_URL, device, slots } = options;
  const log = createLog('warn');
  const localWorker = worker ? await prepareLocalWorker(device, slots) : undefined;

  await withDatabase(async (db) => {
    const stop = catchStopSignals({ ignoreHangUp: !process.stderr.isTTY });
    const stopped = once(stop, 'abort');
    const helpers = new Helpers(db.url);
    try {
      const server = await createDashboardServer({ db, helpers, localWorker }, { host, requireToken, log });
      await helpers.warmUp();
      print(await listen(server, port));
      if (requireToken || !isLoopback(host)) {
        note('Everyone needs a token: `radioprint token create NAME --role reviewer`, or `--role member` to submit.');
      }
      if (!isLoopback(host)) note('This is plain HTTP. Across a network that you do not trust, put TLS in front.');
      note(
        localWorker
          ? 'Submitted studies that no worker serves are computed here.'
          : 'Submitted studies wait for a `radioprint worker`.',
      );
      const working = localWorker?.workOnDemand(db, log, stop);
      await stopped;
      setTimeout(() => server.server.closeAllConnections(), CLOSE_WITHIN_MS).unref();
      await Promise.all([server.close(), working]);
    } finally {
      await helpers.close();
    }
  });
}
