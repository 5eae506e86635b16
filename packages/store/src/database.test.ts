import { expect, test } from '@jest/globals';
import { changeCatalogue } from './database.js';
import { isCatalogueLocked, openPool, tolerateOutages } from './index.js';
import { openOwnDatabase } from './testing/own-database.js';
import { db, useDatabase } from './testing/tasks.js';

useDatabase();

test('a server that has no connection to spare is waited for, and any other repeated error is not', async () => {
  const own = await openOwnDatabase(db);
  try {
    await db.pool.query(`ALTER ROLE ${new URL(own.url).username} CONNECTION LIMIT 1`);
    const held = await Promise.all(Array.from({ length: own.pool.idleCount }, () => own.pool.connect()));
    const refusals = await Promise.all(
      [own.pool.query('SELECT 1'), own.prisma.study.count()].map((asked) => asked.catch((error) => error)),
    );
    held.forEach((client) => client.release());

    const tolerate = tolerateOutages(own);
    for (const refusal of [...refusals, ...refusals, ...refusals]) await tolerate(refusal);
    const other = new Error('No outage explains this.');
    await tolerate(other);
    await tolerate(other);
    await expect(tolerate(other)).rejects.toBe(other);
  } finally {
    await own.close();
  }
});

test("a URL's own options hold beside ours", async () => {
  const pool = openPool(`${db.url}?options=-c%20statement_timeout%3D600s`, 1, { search_path: 'bullmq' });
  const asked = pool.query('SELECT current_setting(unnest($1::text[])) AS value', [
    ['statement_timeout', 'search_path', 'jit'],
  ]);
  const { rows } = await asked.finally(() => pool.end());
  expect(rows.map(({ value }) => value)).toEqual(['10min', 'bullmq', 'off']);
});

test('a change of the catalogue shows to other commands while it lasts', async () => {
  expect(await changeCatalogue(db, () => isCatalogueLocked(db))).toBe(true);
  expect(await isCatalogueLocked(db)).toBe(false);
});
