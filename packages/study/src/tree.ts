/** A mapping of a study file, before it is checked. */
export type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is unknown[] => Array.isArray(value);

export const joinPath = (path: string, key: string) => (path ? `${path}.${key}` : key);

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown> | null | undefined)?.[key], root);
}

function withSortedKeys(value: unknown): unknown {
  if (isList(value)) return value.map(withSortedKeys);
  if (!isTree(value)) return value;
  const sorted: Tree = {};
  for (const key of Object.keys(value).sort()) sorted[key] = withSortedKeys(value[key]);
  return sorted;
}

/** JSON with sorted keys, so that equal settings give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(withSortedKeys(value));
}

/** Fields that say what sort of thing a mapping describes. The other fields of one sort mean nothing to another. */
const SORT_FIELDS = ['kind', 'simulate', 'path', 'name'];
const sortOf = (tree: Tree) => {
  const field = SORT_FIELDS.find((name) => name in tree);
  return field === 'kind' || field === 'simulate' ? JSON.stringify(tree[field]) : field;
};

/** Lays a variant or a `--set` over a study. Mappings merge field by field, and anything else is replaced. */
export function overlay(base: Tree, changes: Tree): Tree {
  return { ...base, ...Object.fromEntries(Object.entries(changes).map(([key, to]) => [key, change(base[key], to)])) };
}

function change(from: unknown, to: unknown): unknown {
  if (!isTree(to)) return to;
  const sort = sortOf(to);
  if (isList(from)) {
    // `loss.kind=aam` picks the listed losses of that kind, and `loss.s=5` changes every listed loss.
    const targets = sort ? from.filter((item) => isTree(item) && sortOf(item) === sort) : from;
    return targets.length > 0 ? targets.map((item) => change(item, to)) : to;
  }
  return isTree(from) && (!sort || sort === (sortOf(from) ?? sort)) ? overlay(from, to) : to;
}
