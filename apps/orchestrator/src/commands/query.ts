import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@radioprint/core';
import { withDatabase } from '../connection.js';
import { note, printable } from '../output.js';
import { splitCondition } from '../query/conditions.js';
import { queryRuns, type QueryFormat, type QueryOptions } from '../query/index.js';
import { checkDestination, writeWholeFile } from '../whole-file.js';

const FORMATS: Record<string, QueryFormat> = { '.jsonl': 'jsonl', '.ndjson': 'jsonl', '.parquet': 'parquet' };

async function* forTerminal(pieces: AsyncIterable<Uint8Array>) {
  for await (const piece of pieces) yield printable(new TextDecoder().decode(piece));
}

export async function query(studies: string[], given: Partial<QueryOptions> & { out?: string; force?: boolean }) {
  const { out, format = FORMATS[extname(out ?? '').toLowerCase()] ?? 'csv' } = given;
  given.where?.forEach(splitCondition);
  if (out !== undefined) checkDestination(out, given);
  else if (format === 'parquet' && process.stdout.isTTY) throw new InputError('Parquet is not text. Add --out FILE.');

  await withDatabase(async (db) => {
    const bytes = queryRuns(db, { ...given, studies, format });
    if (out !== undefined) return writeWholeFile(out, bytes).then(() => note(`Wrote ${out}.`));
    await pipeline(process.stdout.isTTY ? forTerminal(bytes) : bytes, process.stdout, { end: false }).catch(
      (error: NodeJS.ErrnoException) => {
        if (error.code !== 'EPIPE') throw error;
      },
    );
  });
}
