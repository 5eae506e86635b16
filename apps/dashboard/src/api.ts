import type { AnswerOf, Downloads, InputOf, ParamsOf, Reads, Writes } from '@radioprint/api';
import { QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { generatePath } from 'react-router';
import { toSearch, type QueryValues } from './address.js';

export class ApiError extends Error {
  /** `status` is 0 if the server did not answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const SESSION = '/api/session';

const mayPass = (error: Error) => error instanceof ApiError && [0, 502, 503].includes(error.status);

export const queries: QueryClient = new QueryClient({
  // A token that has been revoked or has expired leads back to the sign-in form.
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401) void queries.invalidateQueries({ queryKey: [SESSION] });
    },
  }),
  // A laptop with no network can still reach its own server.
  defaultOptions: {
    queries: { networkMode: 'always', staleTime: 2000, retry: (tries, error) => tries < 1 && mayPass(error) },
    mutations: { networkMode: 'always' },
  },
});

export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new ApiError(0, 'The server does not answer. Is `radioprint serve` still running?');
  });
  if (response.ok) return response;
  const { message } = (await response.json().catch(() => ({}))) as { message?: string };
  throw new ApiError(response.status, message ?? `The server answered ${response.status} ${response.statusText}.`);
}

export async function requestJson<Answer>(url: string, init?: RequestInit): Promise<Answer> {
  return (await (await request(url, init)).json()) as Answer;
}

export const posting = (body: unknown): RequestInit => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

const urlOf = (path: string, params: unknown, query: unknown = {}) =>
  `/api${generatePath(path, params as Record<string, string>)}${toSearch(query as QueryValues)}`;

export const downloadUrl = <Path extends keyof Downloads>(
  path: Path,
  params: ParamsOf<Downloads[Path]>,
  query?: InputOf<Downloads[Path]>,
) => urlOf(path, params, query);

interface ReadOptions<Answer> {
  enabled?: boolean;
  /** Milliseconds between readings. */
  every?: number | false | ((answer?: Answer) => number | false);
  /** The route is read again whenever this changes. */
  version?: unknown;
}

/** While another page of the same thing loads, the last one stays in view. */
export function useRead<Path extends keyof Reads>(
  path: Path,
  params: ParamsOf<Reads[Path]>,
  query?: InputOf<Reads[Path]>,
  { enabled, every = false, version }: ReadOptions<AnswerOf<Reads[Path]>> = {},
) {
  type Answer = AnswerOf<Reads[Path]>;
  const [subject, url] = [urlOf(path, params), urlOf(path, params, query)];
  return useQuery<Answer>({
    queryKey: [subject, url, version],
    queryFn: ({ signal }) => requestJson<Answer>(url, { signal }),
    placeholderData: (previous, earlier) => (earlier?.queryKey[0] === subject ? (previous as never) : undefined),
    refetchInterval: ({ state }) => (typeof every === 'function' ? every(state.data) : every),
    enabled,
  });
}

export function useWrite<Path extends keyof Writes>(path: Path, params: ParamsOf<Writes[Path]>) {
  return useMutation({
    mutationFn: (body: InputOf<Writes[Path]>) =>
      requestJson<AnswerOf<Writes[Path]>>(urlOf(path, params), posting(body)),
    onSuccess: () => queries.invalidateQueries(),
  });
}
