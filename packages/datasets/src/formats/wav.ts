import { InputError } from '@radioprint/core';
import type { Capture } from '../captures/capture.js';
import { openStream } from '../captures/stream.js';
import type { Bytes } from '../io/bytes.js';
import { damaged } from '../io/errors.js';

const [PCM, IEEE_FLOAT, EXTENSIBLE] = [1, 3, 0xfffe];
/** RF64 keeps the real size in its `ds64` chunk, and a recorder that writes to a pipe never learns it. */
const UNKNOWN_SIZE = 0xffffffff;
const MAX_CHUNKS = 1000;

export const isWav = (start: Buffer) => /^(RIFF|RF64|BW64)....WAVE$/s.test(start.toString('latin1', 0, 12));

/** Two channels are I and Q. Any other number gives a real stream, which import refuses. */
export function readWav(file: Bytes): Capture {
  let format: Buffer | undefined;
  let wideSize: number | undefined;
  for (let at = 12, chunks = 0; at + 8 <= file.size && chunks < MAX_CHUNKS; chunks++) {
    const header = file.read(at, 8);
    const [id, size] = [header.toString('latin1', 0, 4), header.readUInt32LE(4)];
    at += 8;
    if (id === 'ds64') wideSize = Number(file.read(at + 8, 8).readBigUInt64LE());
    if (id === 'fmt ' && size >= 16) format = file.read(at, Math.min(size, 40));
    if (id === 'data' && format) return toCapture(format, file.slice(at, size === UNKNOWN_SIZE ? wideSize : size));
    at += size + (size % 2);
  }
  throw damaged('it has no format chunk followed by samples');
}

function toCapture(format: Buffer, data: Bytes): Capture {
  const [channels, sampleRate, frameBytes] = [format.readUInt16LE(2), format.readUInt32LE(4), format.readUInt16LE(12)];
  const encoding = format.readUInt16LE(format.readUInt16LE(0) === EXTENSIBLE && format.length >= 26 ? 24 : 0);
  const bytes = frameBytes / channels;
  const widths = encoding === PCM ? [1, 2, 3, 4] : encoding === IEEE_FLOAT ? [4, 8] : [];
  if (!widths.includes(bytes)) {
    throw new InputError(`Its encoding (${encoding}, ${8 * bytes} bits) cannot be read. Save it as PCM or float.`);
  }
  const kind = encoding === IEEE_FLOAT ? 'f' : bytes === 1 ? 'u' : 'i';
  const complex = channels === 2;
  return {
    stream: openStream([data], { kind, bytes, bigEndian: false, complex }, complex ? 1 : channels),
    sampleRate: sampleRate || undefined,
    description: `${channels}-channel ${8 * bytes}-bit WAV`,
  };
}
