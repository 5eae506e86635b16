import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { openDatabase } from '@radioprint/store';
import { waitFor } from '../../../../../testing/scratch.js';
import { commandLine } from '../../testing/cli.js';

/** The command on a DATABASE_URL, whose workers are stopped and whose studies are deleted after each test. */
export function clusterCommandLine(environment = {}) {
  const started = [];
  afterAll(() => cli.db.close());
  const cli = commandLine(environment);
  beforeAll(async () => {
    cli.db = await openDatabase({ home: cli.home });
    Object.assign(environment, { DATABASE_URL: cli.db.url, RADIOPRINT_TENSORFLOW: '', RADIOPRINT_LOG_LEVEL: '' });
  });
  afterEach(async () => {
    for (const { child, result } of started.splice(0)) {
      child.kill('SIGKILL');
      await result;
    }
    await cli.db.pool.query('TRUNCATE study, split, artifact, worker CASCADE');
  });

  cli.startWorker = async (...flags) => {
    const worker = cli.start('worker', '--port', '0', ...flags);
    started.push(worker);
    const logged = (event) =>
      waitFor(() =>
        worker
          .errorOutput()
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
          .find((entry) => entry.event === event),
      );
    const ready = await logged('ready');
    return { ...worker, ready, logged, get: (path) => fetch(`http://127.0.0.1:${ready.port}${path}`) };
  };
  return cli;
}
