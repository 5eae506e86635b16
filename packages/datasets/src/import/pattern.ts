import { InputError, messageOf } from '@radioprint/core';

export interface Matcher {
  readonly fields: readonly string[];
  /** The value of each field, or undefined if `text` does not match. */
  readonly match: (text: string) => Map<string, string> | undefined;
}

export const TRANSMITTER = 'transmitter';
const TRANSMITTER_ALIASES = [TRANSMITTER, 'label', 'tx', 'device'];
const FIELD = /\{([^\d{}][^{}]*)\}/;

const fieldName = (name: string) => (TRANSMITTER_ALIASES.includes(name.toLowerCase()) ? TRANSMITTER : name);

export const isTemplate = (text: string) => FIELD.test(text) || text.includes('*');

/** In `{transmitter}_*`, a field and a star each match as little as they can, and never a slash. */
export function compileTemplate(template: string): Matcher {
  const parts = template.split(FIELD);
  const literal = (text: string) =>
    text
      .split(/\*+/)
      .map((piece) => RegExp.escape(piece))
      .join('[^/]*?');
  const expression = new RegExp(
    `(?:^|/)${parts.map((part, i) => (i % 2 ? '([^/]+?)' : literal(part))).join('')}$`,
    'i',
  );
  const fields = parts.filter((_, i) => i % 2);
  return matcher(fields, (text) => expression.exec(text)?.slice(1));
}

function matcher(names: string[], extract: (text: string) => (string | undefined)[] | undefined): Matcher {
  const fields = names.map(fieldName);
  const match = (text: string) => {
    const values = extract(text)?.slice(0, fields.length);
    return values?.filter(Boolean).length === fields.length
      ? new Map(fields.map((field, i) => [field, values[i] ?? '']))
      : undefined;
  };
  return { fields, match };
}

/** Named groups are fields. Without any, the first group is the transmitter. */
function compileExpression(source: string): Matcher {
  let expression: RegExp;
  try {
    expression = new RegExp(source.replaceAll('(?P<', '(?<'));
  } catch (error) {
    throw new InputError(`--labels: ${messageOf(error)}. Correct it, or use a pattern such as {transmitter}_*.`);
  }
  const names = [...expression.source.matchAll(/\(\?<(\w+)>/g)].map(([, name]) => name);
  if (names.length === 0) return matcher([TRANSMITTER], (text) => expression.exec(text)?.slice(1));
  return matcher(names, (text) => Object.values(expression.exec(text)?.groups ?? {}));
}

/** A pattern for paths, as opposed to the name of a variable. */
export function compilePathPattern(labels: string): Matcher | undefined {
  if (FIELD.test(labels)) return compileTemplate(labels.replaceAll('\\', '/'));
  return labels.includes('(') ? compileExpression(labels) : undefined;
}
