import { InputError } from '@radioprint/core';
import { MAX_METADATA_BYTES } from '../limits.js';
import type { Bytes } from './bytes.js';

export function readText(file: Bytes): string {
  if (file.size > MAX_METADATA_BYTES) throw new InputError(`It has ${file.size} bytes; the limit for text is 256 MiB.`);
  const bytes = file.read();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError('It is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, "CSV UTF-8").');
  }
}
