// Where files lie, and the addresses of services, are the lab's business. Callers see file names alone.
import { win32 } from 'node:path';
import { mapPaths, PATH_KEY } from '../archive/privacy.js';

const ADDRESS = /\b(?!file:)[a-z][a-z0-9+.-]{1,20}:\/\/\S+/gi;
/** The folders of an absolute path. A folder's name may have a few spaces in it. */
const FOLDERS = /(?<![\w.)\]/\\…])(?:file:\/\/|[a-z]:|~|\.\.|\\)?[/\\](?:[^\s/\\'"]+(?: [^\s/\\'"]+){0,3}[/\\]+)+/gi;

/** For messages that programs wrote: errors, reasons and descriptions of hardware. */
export function withoutPaths<Text extends string | null>(text: Text): Text {
  return (text?.replace(ADDRESS, '[address]').replace(FOLDERS, '…/') ?? null) as Text;
}

/** Windows's rules take either separator. */
export const fileNameOf = (path: string) => win32.basename(path);

function mapText<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapText(item, change)) as Value;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapText(item, change)])) as Value;
}

/** For a study file, or a cell's settings. */
export const withFileNames = <Tree>(tree: Tree): Tree => mapPaths(tree, fileNameOf) as Tree;

export const isPathAxis = (axis: string) => PATH_KEY.test(axis);

export type Aliases = ReturnType<typeof aliasesFor>;

/** Where paths are an axis, each needs a name of its own, which a filter can give back. */
export function aliasesFor(paths: readonly string[]) {
  const pathOf = new Map<string, string>();
  for (const path of new Set(paths)) {
    let alias = fileNameOf(path);
    for (let twin = 2; pathOf.has(alias); twin++) alias = `${fileNameOf(path)} (${twin})`;
    pathOf.set(alias, path);
  }
  const aliasOf = new Map([...pathOf].map(([alias, path]) => [path, alias]));
  const longestFirst = [...aliasOf.keys()].sort((a, b) => b.length - a.length);
  const anyPath = new RegExp(longestFirst.map((path) => RegExp.escape(path)).join('|'), 'g');
  return {
    hide: <Value>(value: Value): Value =>
      paths.length === 0 ? value : mapText(value, (text) => text.replace(anyPath, (path) => aliasOf.get(path)!)),
    /** Of `axis=value`. */
    reveal: (term: string) =>
      term.replace(/^([^=]+)=(.*)$/s, (whole, axis: string, alias: string) =>
        isPathAxis(axis) && pathOf.has(alias) ? `${axis}=${pathOf.get(alias)}` : whole,
      ),
  };
}
