import { InputError } from '@radioprint/core';
import { valueText } from '../report/axes.js';
import { findField, type Field } from './fields.js';

const ORDERINGS: Record<string, (value: number, bound: number) => boolean> = {
  '<': (value, bound) => value < bound,
  '<=': (value, bound) => value <= bound,
  '>': (value, bound) => value > bound,
  '>=': (value, bound) => value >= bound,
};

const numberIn = (text: string) => (text === '' ? NaN : Number(text));

export function splitCondition(condition: string) {
  const [, name, operator, text] = /^([^=!<>]+)(<=|>=|!=|==?|<|>)(.*)$/s.exec(condition) ?? [];
  if (name) return { name, operator, text: text.trim() };
  throw new InputError(
    `--where takes a field, one of = != < <= > >=, and a value, not "${condition}". In a shell, quote it: --where 'f1>0.8'.`,
  );
}

/** Whether a value is one of those typed. No text stands for no value, and a list has each of its items. */
function equalsAny({ name, type }: Field, text: string): (value: unknown) => boolean {
  if (text === '') return (value) => value === null || (Array.isArray(value) && value.length === 0);
  const choices = text.split(',').map((choice) => choice.trim());
  const fits = (choice: string) =>
    type === 'text' || (type === 'boolean' ? /^(true|false)$/.test(choice) : !Number.isNaN(numberIn(choice)));
  if (!choices.every(fits)) {
    throw new InputError(`${name} is ${type === 'boolean' ? 'true or false' : 'a number'}, so it is never "${text}".`);
  }
  // A name may have a comma in it.
  const wanted = new Set<unknown>([text, ...choices, ...choices.map(numberIn)]);
  const matches = (value: unknown): boolean =>
    value !== null &&
    (wanted.has(value) || wanted.has(valueText(value)) || (Array.isArray(value) && value.some(matches)));
  return matches;
}

/** Reads `loss.kind=aam,cosface` or `f1>=0.8`, as a test of a row with these fields. */
export function parseCondition(fields: Field[], condition: string): (row: unknown[]) => boolean {
  const { name, operator, text } = splitCondition(condition);
  const at = findField(fields, name);
  if (!(operator in ORDERINGS)) {
    const equals = equalsAny(fields[at], text);
    return (row) => equals(row[at]) === (operator !== '!=');
  }
  const bound = numberIn(text);
  if (Number.isNaN(bound)) throw new InputError(`${operator} compares numbers, and "${text}" is not one.`);
  return (row) => typeof row[at] === 'number' && ORDERINGS[operator](row[at], bound);
}
