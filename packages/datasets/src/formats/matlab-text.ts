import { textVariable } from '../arrays/lists.js';
import type { TextVariable } from '../arrays/variable.js';
import { product } from '../bursts.js';
import { checkLabelSize } from '../limits.js';

export const MATLAB_OBJECT = 'MATLAB object (convert a string, categorical or table with cellstr or table2struct)';

/** A char matrix holds a string in each row, padded with spaces, and is stored column by column. */
export function charVariable(name: string, shape: readonly number[], read: () => Promise<string>): TextVariable {
  const rows = product(shape) === 0 ? 1 : product(shape.slice(0, -1));
  if (rows === 1) return textVariable(name, [], async () => [await read()]);
  return textVariable(name, [rows], async () => {
    checkLabelSize(name, rows, 2 * product(shape));
    const characters = [...(await read())];
    return Array.from({ length: rows }, (_, row) => {
      let text = '';
      for (let at = row; at < characters.length; at += rows) text += characters[at];
      return text.replaceAll('\0', '').trimEnd();
    });
  });
}

export const fromCodeUnits = (units: ArrayLike<number | bigint>) =>
  Buffer.from(Uint16Array.from(units, Number).buffer).toString('utf16le');
