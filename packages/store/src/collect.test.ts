import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../../../testing/scratch.js';
import { storeArtifact } from './artifacts.js';
import * as store from './index.js';
import { claim, datasetHash, db, result, sha256, start, submission, useDatabase } from './testing/tasks.js';

useDatabase();
const folder = scratchFolder();
const age = (minutes) => db.pool.query(`UPDATE artifact SET created_at = now() - interval '${minutes} minutes'`);
const stored = async () => (await db.prisma.artifact.findMany()).map(({ hash }) => hash).sort();
const NOTHING = { artifacts: 0, bytes: 0 };

function fileOf(text) {
  writeFileSync(join(folder, text), text);
  return join(folder, text);
}

test('collects what nothing refers to, once it is an hour old', async () => {
  await start('study', ['a', 'b']);
  await store.commitResult(db, await claim('train-a'), result({ artifacts: { weights: Buffer.from('weights') } }));
  await store.saveCheckpoint(db, await claim('train-b'), Buffer.from('checkpoint'));
  await store.addDataset(db, { name: 'named', hash: sha256('named'), source: {}, summary: {} }, fileOf('named'));
  const used = await stored();
  // More than one transaction takes.
  for (let i = 100; i < 350; i++) await storeArtifact(db, Buffer.from(`${i}`));
  const orphans = { artifacts: 250, bytes: 750 };

  await age(59);
  expect(await store.countUnusedArtifacts(db)).toEqual({ old: NOTHING, young: orphans });
  expect(await store.collectArtifacts(db)).toEqual(NOTHING);
  await age(61);
  expect(await store.countUnusedArtifacts(db)).toEqual({ old: orphans, young: NOTHING });
  expect(await store.collectArtifacts(db)).toEqual(orphans);
  expect(await stored()).toEqual(used);
  expect(await db.prisma.artifactChunk.count()).toBe(4);
});

test('spares an old dataset that a submission has just stored again', async () => {
  await age(600);
  await store.storeArtifactFile(db, datasetHash, fileOf('bursts'));
  expect(await store.collectArtifacts(db)).toEqual(NOTHING);
  await store.submitStudy(db, submission('study', ['a']));
  expect(await stored()).toEqual([datasetHash]);
});

test('neither waits for, nor takes, an artifact that an open transaction refers to', async () => {
  await start('study', ['a']);
  const hash = await storeArtifact(db, Buffer.from('weights'));
  await age(600);
  await db.prisma.$transaction(async (tx) => {
    await tx.taskArtifact.create({ data: { taskKey: 'train-a', role: 'weights', hash } });
    expect(await store.collectArtifacts(db)).toEqual(NOTHING);
  });
  expect(await stored()).toContain(hash);
});
