import { TreeBudget } from '../limits.js';
import type { Bytes } from './bytes.js';
import { damaged } from './errors.js';

// POSIX ustar, with the pax and GNU ways of giving long names and large sizes.
const BLOCK = 512;
const MAX_EXTENSION_BYTES = 2 ** 16;

export const isTar = (start: Buffer) => start.toString('latin1', 257, 262) === 'ustar';

/** The regular files of an archive, by name. Nothing is unpacked. */
export function readTar(file: Bytes): Map<string, Bytes> {
  const members = new Map<string, Bytes>();
  const budget = new TreeBudget();
  let extended: { path?: string; size?: string } = {};
  for (let at = 0; at < file.size;) {
    budget.visit(0);
    const header = file.read(at, BLOCK);
    if (header[0] === 0) break;
    const field = (start: number, length: number) => header.toString('utf8', start, start + length).split('\0')[0];
    const binarySize = header[124] & 0x80 ? header.readUIntBE(130, 6) : undefined;
    const size = Number(extended.size ?? binarySize ?? `0o${field(124, 12).trim()}`);
    if (!isTar(header) || !Number.isSafeInteger(size)) throw damaged(`the archive has no entry at byte ${at}`);
    const content = file.slice(at + BLOCK, size);
    const type = field(156, 1);
    const text = () => content.peek(0, MAX_EXTENSION_BYTES).toString();
    if (type === '0' || type === '') {
      members.set(extended.path ?? [field(345, 155), field(0, 100)].filter(Boolean).join('/'), content);
    }
    if (type === 'x')
      extended = { path: /^\d+ path=(.*)$/m.exec(text())?.[1], size: /^\d+ size=(\d+)$/m.exec(text())?.[1] };
    else extended = type === 'L' ? { path: text().split('\0')[0] } : {};
    at += BLOCK + BLOCK * Math.ceil(size / BLOCK);
  }
  return members;
}
