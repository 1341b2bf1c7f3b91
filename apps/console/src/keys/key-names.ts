import { useQuery } from '@tanstack/react-query';
import { api, dataOf, dataOrNull } from '../api/client';
import { FieldError } from '../input/field-error';

const NO_NAMES: ReadonlyMap<string, string> = new Map();

const LISTED = 1000;

/** Returns the names of the first 1,000 keys by id, which spares a table one call for each of its rows. */
function useKeyNames(): ReadonlyMap<string, string> {
  const { data } = useQuery({
    queryKey: ['key-names'],
    queryFn: async () => {
      const page = await dataOf(
        api.GET('/admin/v1/keys', { params: { query: { limit: LISTED, include_revoked: true } } }),
      );
      return new Map(page.data.map(({ id, name }) => [id, name]));
    },
    staleTime: 10_000,
  });
  return data ?? NO_NAMES;
}

/** Returns a key's name, or undefined if the id is not a key's. A key beyond the first 1,000 is fetched by itself. */
export function useKeyName(id: string): string | undefined {
  const names = useKeyNames();
  const { data } = useQuery({
    queryKey: ['key-name', id],
    queryFn: () => dataOrNull(api.GET('/admin/v1/keys/{id}', { params: { path: { id } } })),
    enabled: names.size === LISTED && !names.has(id) && id.startsWith('key_'),
    staleTime: 60_000,
  });
  return names.get(id) ?? data?.name;
}

/** Returns the id of the one key that has this name. Any other text is taken for an id. */
export async function findKeyId(text: string): Promise<string> {
  const query = { name: text, include_revoked: true };
  const { data } = await dataOf(api.GET('/admin/v1/keys', { params: { query } }));
  // The id of a key from the config is its name.
  if (data.some(({ id }) => id === text)) return text;
  if (data.length > 1) throw new FieldError('Key', `several keys have the name "${text}". Choose one from the list.`);
  return data[0]?.id ?? text;
}
