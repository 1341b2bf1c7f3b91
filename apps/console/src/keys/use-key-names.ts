import { useQuery } from '@tanstack/react-query';
import { api, dataOf } from '../api/client';

const NO_NAMES: ReadonlyMap<string, string> = new Map();

/** Returns the names of the first 1,000 keys, by id. Any other key is shown by its id. */
export function useKeyNames(): ReadonlyMap<string, string> {
  const { data } = useQuery({
    queryKey: ['key-names'],
    queryFn: async () => {
      const page = await dataOf(
        api.GET('/admin/v1/keys', { params: { query: { limit: 1000, include_revoked: true } } }),
      );
      return new Map(page.data.map(({ id, name }) => [id, name]));
    },
    staleTime: 10_000,
  });
  return data ?? NO_NAMES;
}
