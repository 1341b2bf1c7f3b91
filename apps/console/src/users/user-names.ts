import { useQuery } from '@tanstack/react-query';
import { api, dataOf, dataOrNull } from '../api/client';
import { FieldError } from '../input/field-error';

interface Named {
  readonly id: string;
  readonly email: string | null;
  readonly name: string | null;
}

/** Matches a user's id, alone or at the end of the text that `uniqueName` returns. */
const ID = /(?:^|\()(usr_\w+)\)?$/;

export function userName({ id, email, name }: Named): string {
  return email ?? name ?? id;
}

/** Returns text that `findUserId` resolves to this user, since several users can have one name. */
export function uniqueName({ id, email, name }: Named): string {
  return email ?? (name === null ? id : `${name} (${id})`);
}

/** Fetches the user with this id. Returns undefined for any other text, and for a user who is deleted or not visible. */
export function useUser(id: string | null | undefined): Named | undefined {
  const { data } = useQuery({
    queryKey: ['user-name', id],
    queryFn: () => dataOrNull(api.GET('/admin/v1/users/{id}', { params: { path: { id: id ?? '' } } })),
    enabled: /^usr_\w+$/.test(id ?? ''),
    staleTime: 60_000,
  });
  return data ?? undefined;
}

/** Returns the id of the user with this id, address or name, or undefined for a blank. Throws unless there is exactly one. */
export async function findUserId(typed: string | undefined): Promise<string | undefined> {
  const text = typed?.trim();
  if (!text) return undefined;
  const id = ID.exec(text)?.[1];
  if (id !== undefined) return id;
  // An address that is copied from a mail program looks like `Ann <ann@example.com>`.
  const email = /<(\S+@\S+)>$/.exec(text)?.[1] ?? (/^\S+@\S+$/.test(text) ? text : undefined);
  const query = email === undefined ? { search: text } : { email };
  const { data, next_cursor } = await dataOf(api.GET('/admin/v1/users', { params: { query } }));
  const [found, other] = data.filter(({ name }) => email !== undefined || name?.toLowerCase() === text.toLowerCase());
  if (found !== undefined && other === undefined && next_cursor === null) return found.id;
  const cause =
    found === undefined && next_cursor === null
      ? 'is not the address or the name of any user.'
      : 'matches several users. Give the address.';
  throw new FieldError('User', `"${text.slice(0, 80)}" ${cause}`);
}
