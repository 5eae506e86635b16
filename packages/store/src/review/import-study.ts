import { createHash } from 'node:crypto';
import { InputError } from '@radioprint/core';
import type pg from 'pg';
import { NO_TIME_LIMITS } from '../backup/tables.js';
import { lockCatalogue, type Database } from '../database.js';
import type { Study } from '../generated/client.js';
import { statementsOn } from '../sql.js';
import { inTransaction } from '../transaction.js';
import { insertRecords, type Destination } from './import-rows.js';
import { IMPORTED } from './imported.js';
import type { StudyRecord } from './study-records.js';

export interface StudyImport {
  study: StudyRecord & { type: 'study' };
  /** Equal for two archives with the same results, with or without their datasets. */
  digest: string;
  /** In place of the study's own. */
  name?: string;
  /** Checked already, and with keys that no other study has, which `salt` makes them. */
  records(salt: string): AsyncIterable<StudyRecord>;
}

const RECORDS_PER_BATCH = 1000;
const STAND_IN = Buffer.from('This stands for the dataset of an imported study, which is not in this database.\n');
const STAND_IN_HASH = createHash('sha256').update(STAND_IN).digest('hex');

/** Gives the function that takes the chunks. Bytes that are here already stay as they are. */
async function beginArtifact(client: pg.ClientBase, hash: string, bytes: number) {
  const added = await client.query('INSERT INTO artifact (hash, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    hash,
    bytes,
  ]);
  let position = 0;
  return async (chunk: Buffer) => {
    if (added.rowCount) await client.query('INSERT INTO artifact_chunk VALUES ($1, $2, $3)', [hash, position++, chunk]);
  };
}

async function datasetOrStandIn(client: pg.ClientBase, hash: string): Promise<string> {
  if ((await client.query('SELECT FROM artifact WHERE hash = $1 FOR KEY SHARE', [hash])).rowCount) return hash;
  await (
    await beginArtifact(client, STAND_IN_HASH, STAND_IN.length)
  )(STAND_IN);
  return STAND_IN_HASH;
}

async function insertAll(client: pg.ClientBase, studyId: number, records: AsyncIterable<StudyRecord>, isNew: boolean) {
  const referred = new Map<string, Promise<string>>();
  const artifactFor = (hash: string) => referred.getOrInsertComputed(hash, () => datasetOrStandIn(client, hash));
  const to: Destination = { client, studyId, artifactFor, tasks: 0 };
  const batch: StudyRecord[] = [];
  let addChunk: ((chunk: Buffer) => Promise<void>) | undefined;
  for await (const record of records) {
    if (batch.length === RECORDS_PER_BATCH || batch.at(0)?.type !== record.type)
      await insertRecords(to, batch.splice(0));
    if (record.type === 'chunk') await addChunk!(Buffer.from(record.data, 'base64'));
    else if ('bytes' in record) addChunk = await beginArtifact(client, record.hash, record.bytes);
    else if (isNew) batch.push(record);
  }
  await insertRecords(to, batch);
}

async function insertStudy(client: pg.ClientBase, name: string, fingerprint: string, { study }: StudyImport) {
  if ((await client.query('SELECT FROM study WHERE name = $1', [name])).rowCount) {
    throw new InputError(`There is another study named "${name}" here. Import this one under a new name, with --name.`);
  }
  const { revision, definition, axes, repeats, simulated } = study;
  const { rows } = await client.query<{ id: number }>(
    `INSERT INTO study (name, revision, fingerprint, definition, axes, repeats, simulated, mode)
     VALUES ($1, $2, $3, $4, $5, $6, $7, 'cancelled') RETURNING id`,
    [name, revision, fingerprint, JSON.stringify(definition), axes, repeats, simulated],
  );
  return rows[0].id;
}

/** Stores all of a study or none of it. One that was imported before only gains the datasets that it lacked. */
export async function importStudy(db: Database, given: StudyImport): Promise<{ study: Study; isNew: boolean }> {
  const fingerprint = `${IMPORTED}:${given.digest}`;
  const { id, isNew } = await inTransaction(db.pool, async (client) => {
    await client.query(NO_TIME_LIMITS);
    await lockCatalogue(statementsOn(client));
    const earlier = await client.query<{ id: number }>(
      'SELECT id FROM study WHERE fingerprint = $1 AND name = coalesce($2, name) ORDER BY id',
      [fingerprint, given.name],
    );
    const name = given.name ?? given.study.name;
    const isNew = earlier.rows.length === 0;
    const id = isNew ? await insertStudy(client, name, fingerprint, given) : earlier.rows[0].id;
    await insertAll(client, id, given.records(`${fingerprint} ${name}`), isNew);
    await client.query(
      `UPDATE task SET dataset_hash = hash FROM artifact WHERE dataset_hash = $1 AND hash = spec->>'datasetHash'`,
      [STAND_IN_HASH],
    );
    await client.query('ANALYZE (SKIP_LOCKED) task, study_task, run, metric_set');
    return { id, isNew };
  });
  return { study: await db.prisma.study.findUniqueOrThrow({ where: { id } }), isNew };
}
