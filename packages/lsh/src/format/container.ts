// Every file, in little-endian 32-bit words: the 8 bytes of MAGIC, the version, the number of sections, each section's
// length in bytes, the sections padded to whole words, and a checksum of all before it. Section 0 is a JSON header.
import { InputError, messageOf } from '@radioprint/core';

const MAGIC = new TextEncoder().encode('RPRNTLSH');
/** Raise it for any change to the bytes, or to the hyperplanes that a seed gives, and keep reading the old. */
const VERSION = 1;
const WORD = 4;
const VERSION_AT = MAGIC.length;
const COUNT_AT = VERSION_AT + WORD;
const LENGTHS_AT = COUNT_AT + WORD;

type Content = 'index' | 'authenticator';

const padded = (length: number) => Math.ceil(length / WORD) * WORD;
const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array) => new DataView(buffer, byteOffset, byteLength);

/** FNV-1a over words, with a rotation that carries high bits down. A change to any one word changes it. */
function checksumOf(view: DataView, end: number): number {
  let sum = 0x811c9dc5 | 0;
  for (let at = 0; at < end; at += WORD) {
    sum = Math.imul(((sum << 13) | (sum >>> 19)) ^ view.getInt32(at, true), 0x01000193);
  }
  return sum;
}

export function encodeFile(content: Content, header: object, arrays: readonly ArrayBufferView[]): Uint8Array {
  const sections = [new TextEncoder().encode(JSON.stringify({ content, ...header })), ...arrays];
  let at = LENGTHS_AT + WORD * sections.length;
  const bytes = new Uint8Array(sections.reduce((sum, { byteLength }) => sum + padded(byteLength), at + WORD));
  const view = viewOf(bytes);
  bytes.set(MAGIC);
  view.setUint32(VERSION_AT, VERSION, true);
  view.setUint32(COUNT_AT, sections.length, true);
  sections.forEach(({ buffer, byteOffset, byteLength }, section) => {
    view.setUint32(LENGTHS_AT + WORD * section, byteLength, true);
    bytes.set(new Uint8Array(buffer, byteOffset, byteLength), at);
    at += padded(byteLength);
  });
  view.setInt32(at, checksumOf(view, at), true);
  return bytes;
}

function sectionsOf(bytes: Uint8Array): ArrayBuffer[] {
  const view = viewOf(bytes);
  const end = bytes.length - WORD;
  if (end < LENGTHS_AT || end % WORD !== 0 || checksumOf(view, end) !== view.getInt32(end, true)) {
    throw new InputError('It was cut short or altered: the checksum does not match.');
  }
  const sections = [];
  const count = view.getUint32(COUNT_AT, true);
  let at = LENGTHS_AT + WORD * count;
  for (let section = 0; section < count && at <= end; section++) {
    const length = view.getUint32(LENGTHS_AT + WORD * section, true);
    // A copy is aligned for any typed array, wherever `bytes` starts.
    sections.push(new Uint8Array(bytes.subarray(at, at + length)).buffer);
    at += padded(length);
  }
  if (at !== end) throw new InputError('Its sections do not add up to its length.');
  return sections;
}

/** Whatever goes wrong in `read` is reported as damage to the file. */
export function decodeFile<Header, Result>(
  content: Content,
  bytes: Uint8Array,
  read: (header: Header, arrays: ArrayBuffer[]) => Result,
): Result {
  if (!ArrayBuffer.isView(bytes) || MAGIC.some((byte, at) => bytes[at] !== byte)) {
    throw new InputError(`These are not the bytes of a saved ${content}.`);
  }
  const version = bytes.length < COUNT_AT ? VERSION : viewOf(bytes).getUint32(VERSION_AT, true);
  if (version > VERSION) {
    throw new InputError(
      `This ${content} is in format ${version}, and this release reads ${VERSION}. Upgrade radioprint.`,
    );
  }
  let found: Content;
  try {
    const [text, ...arrays] = sectionsOf(bytes);
    const header = JSON.parse(new TextDecoder().decode(text)) as Header & { content: Content };
    found = header.content;
    if (found === content) return read(header, arrays);
  } catch (error) {
    throw new InputError(`This saved ${content} is damaged. ${messageOf(error)}`, { cause: error });
  }
  throw new InputError(`This is a saved ${found}, not an ${content}.`);
}
