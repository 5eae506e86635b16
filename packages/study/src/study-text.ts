import { InputError, messageOf } from '@radioprint/core';
import { isPair, isScalar, parseDocument, visit } from 'yaml';
import { isTree, type Tree } from './tree.js';

export const MAX_STUDY_BYTES = 1 << 20;

// Fields that hold names. YAML would read the names 007 and 4e2021 as the numbers 7 and Infinity.
const TEXT_FIELDS = /(^|\.)(name|names|description|path|by|leaveOut|trainOn|testOn|labels|split\.transmitters)$/i;

/** A YAML alias can make a list that holds itself, which would be expanded for ever. */
function refuseLoops(trees: unknown): void {
  try {
    JSON.stringify(trees);
  } catch {
    throw new InputError('A YAML alias stands inside the list or mapping that it names, and so refers to itself.');
  }
}

function parseYaml(text: string, path = ''): unknown {
  const document = parseDocument(text, { merge: true, stringKeys: true, schema: 'core', logLevel: 'error' });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    // Text pasted from a web page has these, and they look like any other space.
    const hint = text.includes('\u00a0') ? 'It holds no-break spaces. Replace them with plain ones. ' : '';
    throw new InputError(hint + problem.message.trim());
  }
  visit(document, {
    Scalar(position, node, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ''));
      if (position !== 'key' && node.value !== null && TEXT_FIELDS.test([path, ...keys].join('.'))) {
        node.value = node.source;
      }
    },
  });
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw new InputError(messageOf(error));
  }
  refuseLoops(value);
  return value;
}

/** Reads YAML, and so JSON too. */
export function parseStudyText(text: string): Tree {
  if (text.includes('\0')) throw new InputError('It is not UTF-8 text. Save it as UTF-8.');
  const study = parseYaml(text);
  if (!isTree(study)) throw new InputError('A study is a mapping, with keys such as dataset, split and loss.');
  return study;
}

/** Reads `training.epochs=5` or `split.authorized=[5, 8]`. */
export function parseOverride(assignment: string): Tree {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
  if (!key) throw new InputError(`--set takes key=value, as in --set training.epochs=5, not "${assignment}".`);
  return { [key.trim()]: parseYaml(value, key.trim()) };
}
