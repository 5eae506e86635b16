// A backup file is a signature line, then sections, then the SHA-256 of all before it. A section is a run of blocks,
// each a big-endian u32 length and that many bytes, ended by an empty one. The first section is the header, as JSON.
// Each later one is a table, in Postgres's binary COPY format. Every later release must go on reading this.
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { InputError } from '@radioprint/core';

const SIGNATURE = Buffer.from('radioprint backup 1\n');
const DIGEST_BYTES = 32;
const LENGTH_BYTES = 4;
const READ_BYTES = 1 << 20;

export interface BackupHeader {
  createdAt: string;
  /** The last migration that the database had. */
  migration: string;
  /** In the order of their sections. */
  tables: { name: string; columns: string[] }[];
}

export type Table = BackupHeader['tables'][number];
type Bytes = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

function lengthOf(bytes: number): Buffer {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(bytes);
  return length;
}

async function* section(blocks: Bytes): AsyncIterable<Uint8Array> {
  for await (const block of blocks) if (block.length > 0) yield Buffer.concat([lengthOf(block.length), block]);
  yield lengthOf(0);
}

async function* contents(header: BackupHeader, rowsOf: (table: Table) => Bytes): AsyncIterable<Uint8Array> {
  yield SIGNATURE;
  yield* section([Buffer.from(JSON.stringify(header))]);
  for (const table of header.tables) yield* section(rowsOf(table));
}

async function* withDigest(pieces: Bytes): AsyncIterable<Uint8Array> {
  const digest = createHash('sha256');
  for await (const piece of pieces) {
    digest.update(piece);
    yield piece;
  }
  yield digest.digest();
}

export function checkBackupDestination(path: string): void {
  if (existsSync(path)) throw new InputError(`${path} exists already. Give the backup a new name.`);
  if (!existsSync(dirname(path))) throw new InputError(`There is no folder ${dirname(path)} to hold the backup.`);
}

/** The file appears only when it is whole and on disk. Only its owner can read it. */
export async function writeBackupFile(path: string, header: BackupHeader, rowsOf: (table: Table) => Bytes) {
  checkBackupDestination(path);
  const partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
  const file = await open(partial, 'wx', 0o600);
  try {
    await writeFile(file, withDigest(contents(header, rowsOf)));
    await file.sync();
    await file.close();
    checkBackupDestination(path);
    await rename(partial, path);
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

export interface BackupReader {
  onHeader(header: BackupHeader): Promise<void>;
  /** Must read the rows to their end. */
  onTable(table: Table, rows: AsyncIterable<Uint8Array>): Promise<void>;
}

/** Throws InputError for a damaged file, at the latest after its last table. With no reader, only checks the file. */
export async function readBackupFile(path: string, reader?: BackupReader): Promise<void> {
  const file = await open(path);
  const damaged = () => new InputError(`The backup ${path} is damaged or incomplete. Nothing was changed.`);
  const digest = createHash('sha256');
  let position = 0;

  async function take(length: number): Promise<Buffer> {
    const { buffer: bytes, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
    if (bytesRead < length) throw damaged();
    position += length;
    digest.update(bytes);
    return bytes;
  }
  async function* nextSection(): AsyncIterable<Uint8Array> {
    for (let length; (length = (await take(LENGTH_BYTES)).readUInt32BE());) {
      for (; length > 0; length -= READ_BYTES) yield await take(Math.min(length, READ_BYTES));
    }
  }

  try {
    const stats = await file.stat();
    const end = stats.size - DIGEST_BYTES;
    if (!stats.isFile() || end < SIGNATURE.length || !SIGNATURE.equals(await take(SIGNATURE.length))) {
      throw new InputError(`${path} is not a backup that this release of radioprint can read.`);
    }
    if (reader) {
      const header = JSON.parse((await buffer(nextSection())).toString()) as BackupHeader;
      await reader.onHeader(header);
      for (const table of header.tables) await reader.onTable(table, nextSection());
    }
    while (position < end) await take(Math.min(end - position, READ_BYTES));
    if (
      !digest
        .copy()
        .digest()
        .equals(await take(DIGEST_BYTES))
    )
      throw damaged();
  } finally {
    await file.close();
  }
}
