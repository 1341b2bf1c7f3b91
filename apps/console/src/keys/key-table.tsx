import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import type { Page } from '../api/lists';
import { usePaged } from '../api/use-paged';
import { NONE } from '../format/numbers';
import { accountPath } from '../policies/kinds';
import { AccountName, policyColumns } from '../policies/policy-columns';
import { UserName } from '../users/user-name';
import { findUserId } from '../users/user-names';
import { Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';

type Key = Schemas['KeyView'];

const PAGE_SIZE = 50;
/** The API has no search for keys, so a search reads pages of this size until one has a match, up to `SCANNED_PAGES`. */
const SCAN_SIZE = 1000;
const SCANNED_PAGES = 10;

interface Filter {
  readonly team?: string;
  /** A user's id, address or name. */
  readonly user?: string;
  readonly search?: string;
  readonly withRevoked?: boolean;
}

export function KeyTable({ empty, ...filter }: Filter & { readonly empty: ReactNode }): ReactNode {
  const { role } = useMe();
  const query = usePaged(['keys', filter], async (cursor) => ({ data: await readKeys(filter, cursor) }));
  const unfinished = (
    <Empty title="No key matches so far">There are more keys to search. Choose a team or a user, or search on.</Empty>
  );
  return (
    <PagedTable<Key>
      label="Keys"
      query={query}
      empty={query.hasNextPage ? unfinished : empty}
      keyOf={({ id }) => id}
      linkOf={({ id }) => accountPath('key', id)}
      columns={[
        { title: 'Name', cell: (key) => <AccountName account={key} name={key.name} /> },
        {
          title: 'Secret',
          hideOnPhone: true,
          cell: ({ hint }) => <code className="dim">{hint ? `…${hint}` : NONE}</code>,
        },
        !filter.team && { title: 'Team', hideOnPhone: true, cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated> },
        !filter.user &&
          role !== 'member' &&
          Boolean(query.data?.some(({ user }) => user)) && {
            title: 'User',
            hideOnPhone: true,
            cell: ({ user }) => <UserName id={user} />,
          },
        ...policyColumns('key'),
      ]}
    />
  );
}

async function readKeys({ team, user, search, withRevoked }: Filter, after: string | undefined): Promise<Page<Key>> {
  const query = { team, user: await findUserId(user), include_revoked: withRevoked };
  const read = (cursor: string | undefined, limit: number): Promise<Page<Key>> =>
    dataOf(api.GET('/admin/v1/keys', { params: { query: { ...query, cursor, limit } } }));
  if (!search) return read(after, PAGE_SIZE);
  const matches = ({ id, name, hint }: Key): boolean =>
    `${id} ${name} ${hint ?? ''}`.toLowerCase().includes(search.toLowerCase());
  for (let cursor = after, pages = 1; ; pages++) {
    const { data, next_cursor } = await read(cursor, SCAN_SIZE);
    const found = data.filter(matches);
    if (found.length > 0 || next_cursor === null || pages === SCANNED_PAGES) return { data: found, next_cursor };
    cursor = next_cursor;
  }
}
