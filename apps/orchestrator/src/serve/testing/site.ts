import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { simulateFleet } from '@radioprint/dsp';
import { createToken, openDatabase } from '@radioprint/store';
import { waitFor } from '../../../../../testing/scratch.js';
import { commandLine, TINY_STUDY } from '../../testing/cli.js';

export const TRANSMITTERS = [
  '<img src=x onerror=alert(1)>',
  '=1+1',
  'constructor',
  '50% & $_#{}',
  `a "b", 'c'`,
  'Ωμέγα',
];
export const VARIANTS = ['<b>bold</b> & 50%_#', '=cmd(), "x"'];

export const STUDY = {
  ...TINY_STUDY,
  name: 'étude 1+1',
  description: '<script>alert(1)</script>',
  dataset: { name: 'lab' },
  loss: undefined,
  variants: { [VARIANTS[0]]: { loss: 'softmax' }, [VARIANTS[1]]: { loss: 'aam' } },
  repeats: 3,
};

/** It would train for hours. */
export const ENDLESS_STUDY = {
  ...TINY_STUDY,
  name: 'endless',
  dataset: { name: 'lab' },
  training: { epochs: 9999 },
  repeats: 50,
};

/** A database with an imported dataset, a finished study and two tokens, all with awkward names, and `serve` on it. */
export function servedSite(flags, prepare = async () => {}) {
  const site = { cli: undefined, db: undefined, url: '', tokens: {}, server: undefined, writeRecordings, serve };
  const servers = [];
  afterAll(async () => {
    await Promise.all(servers.map(({ child, result }) => (child.kill(), result)));
    await site.db?.close();
  });
  const cli = (site.cli = commandLine());

  function writeRecordings(folder, seed) {
    mkdirSync(join(cli.folder, folder), { recursive: true });
    [...simulateFleet({ ...TINY_STUDY.dataset, seed }).batches()].forEach(({ samples }, i) =>
      cli.write(`${folder}/${TRANSMITTERS[i]}.cf32`, samples),
    );
    return join(cli.folder, folder);
  }

  async function serve(...args) {
    const server = cli.start('serve', '--port', '0', ...args);
    servers.push(server);
    let output = '';
    server.child.stdout.on('data', (text) => (output += text));
    await waitFor(() => {
      if (server.child.exitCode !== null) throw new Error(server.errorOutput());
      return output.endsWith('\n');
    }, 150);
    return { ...server, url: output.trim() };
  }

  beforeAll(async () => {
    site.db = await openDatabase({ home: cli.home });
    await cli.ok(
      'dataset',
      'import',
      writeRecordings('lab', 1),
      '--name',
      'lab',
      '--labels',
      'filename',
      '--window',
      '32',
    );
    await cli.ok('run', cli.write('study.json', STUDY), '--slots', '1');
    for (const role of ['reviewer', 'member']) site.tokens[role] = await createToken(site.db, role, role);
    await prepare(site);
    site.server = await serve(...flags);
    site.url = site.server.url;
  }, 300_000);
  return site;
}
