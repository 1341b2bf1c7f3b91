import type { ReactNode } from 'react';
import { Truncated } from '../components/indicators';
import { NONE } from '../format/numbers';
import { AccountLink } from '../policies/account-link';
import { useUser, userName } from './user-names';

/** Shows a user's address in a table, or the id if the user has been deleted. */
export function UserName({ id }: { readonly id: string | null }): ReactNode {
  const user = useUser(id);
  return <Truncated>{user ? userName(user) : (id ?? NONE)}</Truncated>;
}

export function UserLink({ id }: { readonly id: string }): ReactNode {
  const user = useUser(id);
  return user ? (
    <AccountLink kind="user" id={id}>
      {userName(user)}
    </AccountLink>
  ) : (
    id
  );
}
