import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { scratchFolder } from '../../../../testing/scratch.js';
import {
  backUpDatabase,
  commitResult,
  createReader,
  readCellResults,
  restoreDatabase,
  retireWorker,
} from '../index.js';
import { openOwnDatabase } from '../testing/own-database.js';
import { claim, db, result, sha256, start, useDatabase } from '../testing/tasks.js';

useDatabase();
const folder = scratchFolder();

/** Three runs that finish in reverse, whose sum depends on its order, and one that does not finish. */
async function finishedStudy() {
  const study = await start('s', ['a', 'b', 'c', 'd'], { slots: 8 });
  for (const [id, value] of Object.entries({ c: 0.3, b: 0.2, a: 0.1 })) {
    await commitResult(db, await claim(`train-${id}`), result());
    const metrics = { f1: { value }, auroc: { value: null, reason: 'no strangers' } };
    await commitResult(db, await claim(sha256(id)), result({ metrics, warnings: id === 'b' ? ['look'] : [] }));
  }
  return study;
}

async function asReader(url, ...statements) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query('SET default_transaction_read_only = off');
    const answers = [];
    for (const text of statements)
      answers.push(
        await client.query(text).then(
          ({ rows }) => rows,
          ({ code }) => code,
        ),
      );
    return answers;
  } finally {
    await client.end();
  }
}

const DENIED = '42501';

test("a cell's values come by repeat, with the reason for a gap", async () => {
  const { cells, warned } = await readCellResults(db, (await finishedStudy()).id);
  expect(cells).toMatchObject([{ planned: 4, succeeded: 3, example: { undefinedMetrics: { auroc: 'no strangers' } } }]);
  expect([cells[0].values('f1'), cells[0].values('auroc')]).toEqual([[0.1, 0.2, 0.3], []]);
  expect(warned).toEqual({ runs: 1, id: sha256('b').slice(0, 12), warning: 'look' });
});

describe('the reader', () => {
  test('it reads every view, also after a restore, which spares the views that a lab built on them', async () => {
    await finishedStudy();
    await retireWorker(db, '00000000-0000-0000-0000-000000000001');
    const url = await createReader(db, { embedded: true });
    await db.pool.query('CREATE VIEW ours AS SELECT run FROM review_runs');
    await backUpDatabase(db, join(folder, 'backup'));
    await restoreDatabase(() => Promise.resolve(db), join(folder, 'backup'), { replace: true });

    const views = ['studies', 'runs', 'metrics', 'cells', 'epochs', 'provenance'];
    const [studies, runs, metrics, cells, epochs, provenance] = await asReader(
      url,
      ...views.map((name) => `TABLE review_${name}`),
    );
    expect(studies).toMatchObject([{ study: 's', latest: true, imported: false }]);
    expect(runs.find((run) => run.repeat === 1)).toMatchObject({ run: sha256('b').slice(0, 12), f1: 0.2, auroc: null });
    expect(cells.find((cell) => cell.metric === 'f1')).toMatchObject({ planned: 4, n: 3, mean: (0.1 + 0.2 + 0.3) / 3 });
    expect([runs, metrics, epochs, provenance].map((rows) => rows.length)).toEqual([4, 6, 0, 6]);
    expect((await db.pool.query('TABLE ours')).rowCount).toBe(4);
    expect(await db.prisma.metricSet.count()).toBe(3);
  });

  test('it changes nothing, holds up nobody, and sees no other table', async () => {
    const url = await createReader(db, { embedded: true });
    await db.pool.query('CREATE TABLE later (secret text)');
    const statements = [
      ...['token', 'gateway', 'artifact_chunk', 'dataset', 'later'].map((table) => `TABLE ${table}`),
      'SELECT host FROM attempt',
      'DELETE FROM study',
      'UPDATE metric SET value = 1',
      "SELECT pack_metrics('{}')",
      'CREATE TABLE mine ()',
      'CREATE TEMPORARY TABLE mine ()',
      'CREATE SCHEMA mine',
      'SELECT lo_create(0)',
      'SELECT pg_advisory_lock(1)',
      'SELECT pg_try_advisory_xact_lock_shared(1)',
      'SELECT FROM study FOR UPDATE',
    ];
    expect(await asReader(url, ...statements)).toEqual(statements.map(() => DENIED));
    await expect(asReader(Object.assign(new URL(url), { pathname: 'template1' }).href)).rejects.toMatchObject({
      code: DENIED,
    });
  });

  test("a role that is not a reader's keeps its password", async () => {
    await expect(createReader(db, { name: 'radioprint' })).rejects.toThrow('belongs to something else');
  });

  test('on a cluster, what the user may not do is said, and nothing is half done', async () => {
    const own = await openOwnDatabase(db);
    const { username, pathname } = new URL(own.url);
    const administrator = new pg.Client(Object.assign(new URL(db.url), { pathname }).href);
    try {
      await administrator.connect();
      expect((await own.pool.query('TABLE review_runs')).rows).toEqual([]);
      await expect(createReader(own)).rejects.toThrow("administrator's DATABASE_URL");
      await db.pool.query(`ALTER ROLE ${username} CREATEROLE`);
      const refusal = await createReader(own).catch((error) => error.message);
      expect(refusal).toContain('No role was made');
      await administrator.query(refusal.slice(refusal.indexOf('\n')));
      expect(await asReader(await createReader(own), 'TABLE review_runs', 'SELECT pg_advisory_lock(1)')).toEqual([
        [],
        DENIED,
      ]);
      await own.pool.query('SELECT pg_advisory_xact_lock(1)');
    } finally {
      await Promise.all([administrator.end(), own.close()]);
    }
  });
});
