import { useMutation, useQuery } from '@tanstack/react-query';
import { posting, queries, request, requestJson, SESSION } from './api.js';

interface Caller {
  name: string | null;
  role: string | null;
  permissions: string[];
}

export const useSession = () =>
  useQuery({ queryKey: [SESSION], queryFn: () => requestJson<Caller>(SESSION), staleTime: 60_000 });

export const useMayWrite = () => useSession().data?.permissions.includes('write') ?? false;

/** With a token it signs in, and with null out. The token goes into a cookie that scripts cannot read. */
export const useSignIn = () =>
  useMutation({
    mutationFn: (token: string | null) => request(SESSION, token === null ? { method: 'DELETE' } : posting({ token })),
    onSuccess: () => queries.resetQueries(),
    gcTime: 0,
  });
