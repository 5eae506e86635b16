import { extname } from 'node:path';
import { InputError } from '@radioprint/core';
import type { Capture } from '../captures/capture.js';
import { DATATYPE_ALIASES, openStream, parseDatatype } from '../captures/stream.js';
import type { Bytes } from '../io/bytes.js';

/** The first group states the datatype. */
export const TYPED_RAW_EXTENSIONS = [...DATATYPE_ALIASES.keys()].map((name) => `.${name}`);
export const PLAIN_RAW_EXTENSIONS = ['.bin', '.dat', '.iq', '.raw'];

/** Samples and nothing else. */
export function readRaw(file: Bytes, path: string, datatypeOption: string | undefined): Capture {
  const datatype = datatypeOption ?? DATATYPE_ALIASES.get(extname(path).slice(1).toLowerCase());
  if (!datatype) {
    throw new InputError(
      'Neither its name nor its contents say what it holds. If it is a raw capture, give --datatype: cf32 (GNU Radio), ' +
        'ci16 (USRP, bladeRF), ci8 (HackRF) or cu8 (RTL-SDR).',
    );
  }
  return { stream: openStream([file], parseDatatype(datatype), 1), description: `raw ${datatype}` };
}
