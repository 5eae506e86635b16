import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import pLimit from 'p-limit';
import type { Database, Transaction } from './database.js';
import { query, sql } from './sql.js';
import { inTransaction } from './transaction.js';

const CHUNK_BYTES = 1 << 20;
/** A writer that freezes must not hold up for ever another that has the same bytes. */
const LIMIT_SILENCE = `SET LOCAL idle_in_transaction_session_timeout = '20s'`;

/** An upload holds a connection throughout. A large worker's checkpoints must leave some for renewing its leases. */
const fewAtOnce = pLimit(4);

function* chunksOf(bytes: Uint8Array): Iterable<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

/** An artifact appears whole or not at all. A second writer of the same bytes waits for the first, and adds nothing. */
async function insertArtifact(
  db: Database,
  hash: string,
  chunks: () => Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  await inTransaction(db.pool, async (client) => {
    await client.query(LIMIT_SILENCE);
    const inserted = await client.query('INSERT INTO artifact (hash, bytes) VALUES ($1, 0) ON CONFLICT DO NOTHING', [
      hash,
    ]);
    if (inserted.rowCount === 0) return;
    const digest = createHash('sha256');
    let position = 0;
    let bytes = 0;
    for await (const chunk of chunks()) {
      const written = client.query('INSERT INTO artifact_chunk VALUES ($1, $2, $3)', [hash, position++, chunk]);
      digest.update(chunk);
      bytes += chunk.length;
      await written;
    }
    if (digest.digest('hex') !== hash) throw new Error(`The bytes given for artifact ${hash} have another hash.`);
    await client.query('UPDATE artifact SET bytes = $2 WHERE hash = $1', [hash, bytes]);
  });
}

export async function storeArtifact(db: Database, bytes: Uint8Array): Promise<string> {
  const hash = createHash('sha256').update(bytes).digest('hex');
  if (bytes.length > CHUNK_BYTES) {
    await fewAtOnce(() => insertArtifact(db, hash, () => chunksOf(bytes)));
  } else {
    await query(
      db,
      sql`WITH added AS (INSERT INTO artifact (hash, bytes) VALUES (${hash}, ${bytes.length}) ON CONFLICT DO NOTHING RETURNING hash)
        INSERT INTO artifact_chunk SELECT hash, 0, ${bytes} FROM added`,
    );
  }
  return hash;
}

export async function storeArtifactFile(db: Database, hash: string, path: string): Promise<void> {
  // A copy that is there already is made young, so that it is not collected before the caller refers to it.
  const renew = sql`UPDATE artifact SET created_at = clock_timestamp() WHERE hash = ${hash} RETURNING hash`;
  while ((await query(db, renew)).length === 0) {
    await insertArtifact(db, hash, () => createReadStream(path, { highWaterMark: CHUNK_BYTES }));
  }
}

/** Yields the bytes in order, and throws after the last of them if they do not match the hash. */
export async function* streamArtifact(db: Database, hash: string): AsyncIterable<Uint8Array> {
  const digest = createHash('sha256');
  for (let position = 0; ; position++) {
    const { rows } = await db.pool.query<{ data: Buffer }>(
      'SELECT data FROM artifact_chunk WHERE hash = $1 AND position = $2',
      [hash, position],
    );
    if (rows.length === 0) break;
    digest.update(rows[0].data);
    yield rows[0].data;
  }
  if (digest.digest('hex') !== hash) throw new Error(`Artifact ${hash} is missing from the database, or damaged.`);
}

export async function readArtifact(db: Database, hash: string): Promise<Uint8Array> {
  const chunks = [];
  for await (const chunk of streamArtifact(db, hash)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** Of the enclosing query's `artifact a`. */
export const ARTIFACT_IS_UNUSED = sql`
  NOT EXISTS (SELECT FROM task_artifact WHERE hash = a.hash)
  AND NOT EXISTS (SELECT FROM task WHERE dataset_hash = a.hash)
  AND NOT EXISTS (SELECT FROM dataset WHERE hash = a.hash)
  AND NOT EXISTS (SELECT FROM gateway_transmitter WHERE training_hash = a.hash)
  AND NOT EXISTS (SELECT FROM gateway_transmitter WHERE held_out_hash = a.hash)
  AND NOT EXISTS (SELECT FROM gateway_model WHERE a.hash IN (weights_hash, detector_hash))`;

/** Deletes those of `hashes` that nothing refers to any more, and returns them. */
export async function deleteUnusedArtifacts(tx: Transaction, hashes: string[]): Promise<string[]> {
  const deleted = await tx.$queryRaw<{ hash: string }[]>`
    DELETE FROM artifact a WHERE a.hash = ANY(${hashes}) AND ${ARTIFACT_IS_UNUSED} RETURNING a.hash`;
  return deleted.map((row) => row.hash);
}
