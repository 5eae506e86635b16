import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';
import { InputError, Random } from '@radioprint/core';
import { storeArtifact } from './artifacts.js';
import * as store from './index.js';
import { claim, datasetHash, db, result, sha256, start, statusOf, submission, useDatabase } from './testing/tasks.js';

const home = useDatabase();

describe('studies', () => {
  test('the same submission, even twice at once, is one study', async () => {
    const [first, second] = await Promise.all([1, 2].map(() => store.submitStudy(db, submission('s', ['a']))));
    expect(second.study.id).toBe(first.study.id);
    expect(await db.prisma.task.count()).toBe(2);
  });

  test('a changed study is a new revision, and the name follows the last submission', async () => {
    await start('s', ['a']);
    expect((await store.submitStudy(db, submission('s', ['a', 'b']))).superseded.revision).toBe(1);
    expect((await store.findStudy(db, 's')).revision).toBe(2);
    expect((await store.findStudy(db, 's@1')).repeats).toBe(1);
    expect((await store.submitStudy(db, submission('s', ['a']))).superseded.revision).toBe(2);
    expect((await store.findStudy(db, 's')).revision).toBe(1);
    await expect(store.findStudy(db, "s'; --")).rejects.toThrow('Did you mean "s"');
  });

  test('metrics and names come back exactly', async () => {
    const study = await start('s', ['a']);
    await store.commitResult(db, await claim('train-a'), result());
    const metrics = { f1: { value: 0.1 + 0.2 }, auroc: { value: null, reason: 'no unknowns' } };
    await store.commitResult(db, await claim(sha256('a')), result({ metrics }));
    const { runs, splits } = await store.readResults(db, study.id);
    expect(runs[0]).toMatchObject({
      metrics: { f1: 0.1 + 0.2, auroc: null },
      undefinedMetrics: { auroc: 'no unknowns' },
    });
    expect(splits[0].authorized).toEqual(['a,"b', 'NULL']);
    expect((await store.findRun(db, runs[0].id)).training.key).toBe('train-a');
  });

  test('deleting a study spares what another needs', async () => {
    const first = await start('first', ['a', 'b']);
    const second = await start('second', ['a']);
    for (const id of 'ab')
      await store.commitResult(db, await claim(`train-${id}`), result({ artifacts: { weights: Buffer.from(id) } }));

    expect(await store.deleteStudies(db, [first.id])).toEqual({ tasks: 2, artifacts: [sha256('b')] });
    expect(await statusOf('train-a')).toBe('succeeded');
    await store.deleteStudies(db, [second.id]);
    expect(await store.describeDatabase(db)).toMatchObject({ studies: 0, runs: 0, artifacts: 0 });
    expect(await db.prisma.split.count()).toBe(0);
  });
});

describe('artifacts and datasets', () => {
  test.each([0, 1, 1 << 20, (2 << 20) + 1])(
    '%i bytes come back whole, also when written twice at once',
    async (size) => {
      const random = new Random([size]);
      const bytes = new Uint8Array(size).map(() => random.uint32());
      const [hash] = await Promise.all([storeArtifact(db, bytes), storeArtifact(db, bytes)]);
      expect(sha256(await store.readArtifact(db, hash))).toBe(sha256(bytes));
    },
  );

  test('damaged bytes are never returned', async () => {
    await db.pool.query(`UPDATE artifact_chunk SET data = 'other'`);
    await expect(store.readArtifact(db, datasetHash)).rejects.toThrow('damaged');
  });

  test("a dataset's name never comes to mean other bursts, and a study keeps its bursts", async () => {
    const add = (content) => {
      writeFileSync(join(home, 'file'), content);
      return store.addDataset(db, { name: 'd', hash: sha256(content), source: {}, summary: {} }, join(home, 'file'));
    };
    await add('bursts');
    await add('bursts');
    await expect(add('other')).rejects.toThrow(InputError);
    expect(await db.prisma.artifact.count()).toBe(1);

    await start('s', ['a']);
    expect(await store.deleteDataset(db, 'd')).toEqual([]);
    expect(await store.listDatasets(db)).toEqual([]);
  });
});

describe('migrations', () => {
  test('they build exactly schema.prisma', () => {
    const script = fileURLToPath(new URL('../scripts/migration.mjs', import.meta.url));
    expect(execFileSync(process.execPath, [script], { encoding: 'utf8' })).toContain('match the schema');
  });

  test('a database from a later release is refused', async () => {
    await db.pool.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '2099_later')`,
    );
    await expect(store.openDatabase({ url: db.url })).rejects.toThrow('2099_later');
    await db.pool.query(`DELETE FROM _prisma_migrations WHERE id = 'x'`);
  });
});
