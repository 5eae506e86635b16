import { product } from '../bursts.js';
import { checkLabelSize } from '../limits.js';
import { toFloat64, type Values } from './elements.js';
import { wholeOf, type Box, type NumericVariable, type TextVariable, type Variable } from './variable.js';

export type Readable = NumericVariable | TextVariable;

export function textVariable(name: string, shape: number[], read: () => string[] | Promise<string[]>): TextVariable {
  return { kind: 'text', name, shape, type: 'text', read: async () => read() };
}

/** A scalar or a vector. */
export function numbersVariable(
  name: string,
  shape: [] | [number],
  numbers: () => readonly number[] | Promise<readonly number[]>,
): NumericVariable {
  const read = async ({ start: [start = 0], count: [count = 1] }: Box) =>
    Float64Array.from((await numbers()).slice(start, start + count));
  return { kind: 'numeric', name, shape, type: 'float64', complex: false, columnMajor: false, read };
}

export const isReal = (variable: Variable): variable is Readable =>
  variable.kind === 'text' || (variable.kind === 'numeric' && !variable.complex);

/**
 * The variables of a list or cell array, given those of each item. Strings or numbers, one to an item, become one
 * vector; anything else keeps a name of its own, such as `frames.3`.
 */
export function listVariables(name: string, items: readonly Variable[][]): Variable[] {
  const all = items.flat();
  const isScalar = ([only, ...more]: Variable[], i: number) =>
    only?.name === (name ? `${name}.${i}` : `${i}`) && more.length === 0 && product(only.shape) === 1;
  if (items.length === 0 || !items.every(isScalar) || !all.every(isReal)) return all;
  const gather = async <Item>(read: (item: Readable) => Promise<ArrayLike<Item>>) => {
    const values = [];
    for (const item of all) values.push((await read(item))[0]);
    return values;
  };
  // 64-bit integers, such as device addresses, would be rounded as numbers.
  const exact = all.every(({ kind, type }) => kind === 'numeric' && !type.endsWith('int64'));
  if (!exact) return [textVariable(name, [all.length], () => gather(readAsText))];
  const readNumber = async (item: Readable) => toFloat64((await item.read(wholeOf(item))) as Values);
  return [numbersVariable(name, [all.length], () => gather(readNumber))];
}

/** Every element as a label, in storage order. 3.0 and 3 are the same label. */
export async function readAsText(variable: Readable): Promise<string[]> {
  checkLabelSize(variable.name, product(variable.shape));
  if (variable.kind === 'text') return variable.read();
  const values = await variable.read(wholeOf(variable));
  const format = values instanceof Float32Array ? formatFloat32 : String;
  const texts = new Array<string>(values.length);
  for (let i = 0; i < values.length; i++)
    texts[i] = i > 0 && values[i] === values[i - 1] ? texts[i - 1] : format(values[i]);
  return texts;
}

/** 0.1 rather than 0.10000000149011612. */
function formatFloat32(value: number | bigint): string {
  const short = Number(Number(value).toPrecision(7));
  return String(Math.fround(short) === value ? short : value);
}
