import { InputError, nearestName } from '@radioprint/core';
import type { NumberType } from '../arrays/elements.js';
import type { Bytes } from '../io/bytes.js';
import { allocate } from '../io/pool.js';
import { scaleToUnit } from './scale.js';

export interface Datatype extends NumberType {
  readonly complex: boolean;
}

/** A SigMF datatype such as `ci16_le`. Without a suffix it is little-endian. */
export function parseDatatype(text: string): Datatype {
  const name = text.trim().toLowerCase();
  const match = /^([cr])(f32|f64|[iu]8|[iu]16|[iu]32)(?:_([lb])e)?$/.exec(DATATYPE_ALIASES.get(name) ?? name);
  if (!match) {
    const common = ['cf32', 'cf64', 'ci16', 'ci8', 'cu8'];
    throw new InputError(
      `"${text.slice(0, 40)}" is not a datatype. Did you mean ${nearestName(name.slice(0, 40), common)}? ` +
        `Use ${common.join(', ')} or another SigMF datatype, such as ci16_be.`,
    );
  }
  const [, form, number, order] = match;
  const kind = number[0] as NumberType['kind'];
  return { complex: form === 'c', kind, bytes: Number(number.slice(1)) / 8, bigEndian: order === 'b' };
}

/** What GNU Radio, UHD, SoapySDR and Universal Radio Hacker call them. URH counts the bits of I and Q together. */
export const DATATYPE_ALIASES = new Map(
  Object.entries({
    cf32: ['fc32', 'cfile', 'complex', 'complex64'],
    cf64: ['fc64', 'complex128'],
    ci16: ['cs16', 'sc16', 'complex32s'],
    ci8: ['cs8', 'sc8', 'complex16s'],
    cu16: ['complex32u'],
    cu8: ['complex16u'],
  }).flatMap(([name, aliases]) => [name, ...aliases].map((alias) => [alias, name] as const)),
);

/** Frames of one sample per channel, in the order recorded. */
export interface SampleStream {
  readonly frames: number;
  readonly channels: number;
  readonly complex: boolean;
  /** [count, channels], or [count, channels, 2] when complex. Integers are scaled to -1 to 1. */
  read(start: number, count: number): Float32Array;
}

export const frameBytesOf = ({ bytes, complex }: Datatype, channels: number) => bytes * (complex ? 2 : 1) * channels;

/** `pieces` are the stretches of the file that hold samples, between any headers. */
export function openStream(pieces: readonly Bytes[], datatype: Datatype, channels: number): SampleStream {
  const frameBytes = frameBytesOf(datatype, channels);
  const starts = [0];
  for (const { size } of pieces) {
    if (size % frameBytes !== 0) {
      throw new InputError(
        `Its ${size} bytes are not a whole number of ${frameBytes}-byte samples, so it is cut short or has another datatype.`,
      );
    }
    starts.push(starts[starts.length - 1] + size);
  }
  let piece = 0;
  const read = (start: number, count: number) => {
    const raw = allocate(count * frameBytes);
    if (start * frameBytes < starts[piece]) piece = 0;
    for (let done = 0; done < raw.length;) {
      const position = start * frameBytes + done;
      while (piece < pieces.length - 1 && position >= starts[piece + 1]) piece++;
      const length =
        piece < pieces.length - 1 ? Math.min(raw.length - done, starts[piece + 1] - position) : raw.length - done;
      pieces[piece].readInto(raw.subarray(done, done + length), position - starts[piece]);
      done += length;
    }
    return scaleToUnit(raw, datatype);
  };
  return { frames: starts[pieces.length] / frameBytes, channels, complex: datatype.complex, read };
}
