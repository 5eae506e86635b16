// Everything that shapes a view is in its address, so the address can be shared.
import { useSearchParams } from 'react-router';

export type QueryValues = Record<string, string | number | readonly string[] | undefined>;

function laidOver(search: URLSearchParams, values: QueryValues): URLSearchParams {
  for (const [name, value] of Object.entries(values)) {
    search.delete(name);
    for (const item of [value ?? []].flat()) if (item !== '') search.append(name, String(item));
  }
  return search;
}

export function toSearch(values: QueryValues): string {
  const search = laidOver(new URLSearchParams(), values).toString();
  return search && `?${search}`;
}

export function useView() {
  const [search, setSearch] = useSearchParams();
  const text = (name: string) => search.get(name) ?? undefined;
  return {
    text,
    all: (name: string) => search.getAll(name),
    count: (name: string) => (/^\d{1,9}$/.test(text(name) ?? '') ? Number(text(name)) : undefined),
    oneOf: <Choice extends string>(name: string, choices: readonly Choice[]) =>
      choices.find((choice) => choice === text(name)),
    /** Goes back to the first page, unless `values` gives an offset. */
    set: (values: QueryValues, { replace = false } = {}) =>
      setSearch(laidOver(new URLSearchParams(search), { offset: undefined, ...values }), { replace }),
  };
}

const segment = (name: string) => encodeURIComponent(name).replaceAll('%40', '@');

export const studyPath = (label: string, tab = '', view: QueryValues = {}) =>
  `/studies/${segment(label)}${tab && `/${tab}`}${toSearch(view)}`;
export const runPath = (id: string) => `/runs/${segment(id)}`;
export const datasetPath = (reference: string) => `/datasets/${segment(reference)}`;
