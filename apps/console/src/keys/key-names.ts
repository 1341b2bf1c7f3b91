import { useQuery } from '@tanstack/react-query';
import { api, dataOf, dataOrNull } from '../api/client';
import { FieldError } from '../input/field-error';
import { hideSecret } from './hide-secret';
import type { NamedKey } from './key-labels';

const LISTED = 1000;

/** Returns a key's name and team, or undefined if the id is not a key's. */
export function useNamedKey(id: string): NamedKey | undefined {
  // The first 1,000 keys are fetched together, which spares a table one call for each of its rows.
  const { data: first } = useQuery({
    queryKey: ['key-names'],
    queryFn: async () => {
      const query = { limit: LISTED, include_revoked: true };
      const { data } = await dataOf(api.GET('/admin/v1/keys', { params: { query } }));
      return new Map(data.map((key) => [key.id, key]));
    },
    enabled: id !== '',
    staleTime: 10_000,
  });
  const { data } = useQuery({
    queryKey: ['key-name', id],
    queryFn: () => dataOrNull(api.GET('/admin/v1/keys/{id}', { params: { path: { id } } })),
    enabled: first?.size === LISTED && !first.has(id) && id.startsWith('key_'),
    staleTime: 60_000,
  });
  return first?.get(id) ?? data ?? undefined;
}

export function useKeyName(id: string): string | undefined {
  return useNamedKey(id)?.name;
}

/** Returns the id of the one key that has this name. Any other text is taken for an id. */
export async function findKeyId(typed: string): Promise<string> {
  const text = hideSecret(typed);
  const query = { name: text, include_revoked: true };
  const { data } = await dataOf(api.GET('/admin/v1/keys', { params: { query } }));
  // The id of a key from the config is its name.
  if (data.some(({ id }) => id === text)) return text;
  if (data.length > 1) throw new FieldError('Key', `several keys have the name "${text}". Choose one from the list.`);
  return data[0]?.id ?? text;
}
