// An archive is JSON Lines in gzip: a header, the study's records, and the SHA-256 of all lines before the last.
// docs/reviewing.md describes it. Every later release must go on reading version 1.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { compose, pipeline } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { InputError } from '@radioprint/core';
import { CODE_VERSION } from '../version.js';

const FORMAT = 'radioprint study';
const VERSION = 1;
const MAX_LINE_BYTES = 64 << 20;
const PIECE_BYTES = 1 << 18;
const NEWLINE = 10;

async function* linesOf(records: AsyncIterable<object>): AsyncIterable<string> {
  const digest = createHash('sha256');
  let piece = `${JSON.stringify({ format: FORMAT, version: VERSION, writtenBy: CODE_VERSION })}\n`;
  for await (const record of records) {
    piece += `${JSON.stringify(record)}\n`;
    if (piece.length < PIECE_BYTES) continue;
    digest.update(piece);
    yield piece;
    piece = '';
  }
  yield `${piece}${JSON.stringify({ sha256: digest.update(piece).digest('hex') })}\n`;
}

/** Weights hardly compress, so a higher level would only take longer. */
export const encodeArchive = (records: AsyncIterable<object>): AsyncIterable<Uint8Array> =>
  compose(linesOf(records), createGzip({ level: 3, chunkSize: PIECE_BYTES }));

export const damaged = (path: string, why: string) =>
  new InputError(`The archive ${path} is damaged or incomplete: ${why}. Nothing was imported.`);

/** With their newlines. `readline` would hold a line of any length. */
async function* splitLines(path: string): AsyncIterable<Buffer> {
  let held: Buffer[] = [];
  const pieces = pipeline(createReadStream(path), createGunzip({ chunkSize: PIECE_BYTES }), () => undefined);
  for await (let piece of pieces as AsyncIterable<Buffer>) {
    for (let end; (end = piece.indexOf(NEWLINE) + 1) > 0; piece = piece.subarray(end), held = []) {
      yield Buffer.concat([...held, piece.subarray(0, end)]);
    }
    if (piece.length > 0) held.push(piece);
    if (held.reduce((bytes, one) => bytes + one.length, 0) > MAX_LINE_BYTES)
      throw damaged(path, 'a line is over 64 MiB');
  }
  if (held.length > 0) throw damaged(path, 'its last line is cut short');
}

/** The records, unchecked. Throws InputError for a damaged file, at the latest after the last of them. */
export async function* decodeArchive(path: string): AsyncIterable<unknown> {
  const digest = createHash('sha256');
  const stranger = () => new InputError(`${path} is not an archive from \`radioprint study export\`.`);
  let place: 'header' | 'records' | 'end' = 'header';
  try {
    for await (const line of splitLines(path)) {
      const record = Object(JSON.parse(line.toString())) as { format?: unknown; version?: unknown; sha256?: unknown };
      if (place === 'end') throw damaged(path, 'something follows its end');
      if (place === 'header') {
        if (record.format !== FORMAT || typeof record.version !== 'number') throw stranger();
        if (record.version !== VERSION) {
          throw new InputError(
            `${path} is in format ${record.version}, and this release reads ${VERSION}. Upgrade radioprint.`,
          );
        }
        place = 'records';
      } else if ('sha256' in record) {
        if (record.sha256 !== digest.copy().digest('hex')) throw damaged(path, 'its checksum is wrong');
        place = 'end';
      } else {
        yield record;
      }
      digest.update(line);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof SyntaxError || code?.startsWith('Z_'))) throw error;
    if (place === 'header' && (error instanceof SyntaxError || message === 'incorrect header check')) throw stranger();
    throw damaged(path, error instanceof SyntaxError ? 'a line is not JSON' : message);
  }
  if (place !== 'end') throw damaged(path, 'it has no checksum at its end');
}
