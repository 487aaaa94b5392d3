import {
  MutationCache,
  QueryClient,
  type QueryKey,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { onSignOut } from '../session/token';
import { api, type ApiError, dataOf } from './client';
import type { Case, CaseFilter, Schemas } from './types';

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: ApiError;
  }
}

export const REFRESH_MS = 15_000;

/** For something that is under way. */
export const FOLLOW_MS = 1000;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { refetchInterval: REFRESH_MS, retry: false, networkMode: 'always' },
    // An action fails at once while offline, rather than taking effect at some later time.
    mutations: { networkMode: 'always' },
  },
  mutationCache: new MutationCache({
    onSettled(_data, _error, _input, _result, { meta }) {
      if (meta?.changesNothing) return;
      refresh();
      // Once more, for what the workers make of the action.
      setTimeout(refresh, 1.5 * FOLLOW_MS);
    },
  }),
});

onSignOut(() => queryClient.clear());

export function refresh(): void {
  void queryClient.invalidateQueries();
}

export type Pages<Item> = UseInfiniteQueryResult<Item[]>;

export function usePages<Item>(
  queryKey: QueryKey,
  readPage: (cursor: string | undefined) => Promise<{ data: Item[]; nextCursor: string | null }>,
  refreshMs: (items: Item[]) => number | false = () => REFRESH_MS,
): Pages<Item> {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => readPage(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ data }) => data),
    refetchInterval: ({ state }) => refreshMs(state.data?.pages.flatMap(({ data }) => data) ?? []),
  });
}

export function useCases(filter: CaseFilter, limit = 50): Pages<Case> {
  return usePages(['cases', filter, limit], (cursor) =>
    dataOf(api.GET('/v1/admin/cases', { params: { query: { ...filter, limit, cursor } } })),
  );
}

export function useCaseGroups(): UseQueryResult<Schemas['CaseGroup'][]> {
  return useQuery({
    queryKey: ['case-groups'],
    queryFn: async () => (await dataOf(api.GET('/v1/admin/cases/summary'))).data,
  });
}

export function countOpen(groups: Schemas['CaseGroup'][], owners?: string[]): number {
  return groups
    .filter(({ status, owner }) => status === 'open' && (owners?.includes(owner) ?? true))
    .reduce((total, { count }) => total + count, 0);
}
