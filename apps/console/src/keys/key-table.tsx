import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { usePaged } from '../api/use-paged';
import { NONE } from '../format/numbers';
import { fullTime } from '../format/times';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { UserName } from '../users/user-name';
import { Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { useMe } from '../sign-in/me';
import { BulkActions } from './bulk-actions';
import { readKeys, type Key, type KeyListFilter } from './key-list';
import { mayChange } from './may-change';
import { useSelection } from './use-selection';

const PAGE_SIZE = 50;

interface Props extends KeyListFilter {
  readonly empty: ReactNode;
  readonly hasBulkActions?: boolean;
}

export function KeyTable({ empty, hasBulkActions = false, ...filter }: Props): ReactNode {
  const me = useMe();
  const query = usePaged(['keys', filter], async (cursor) => ({ data: await readKeys(filter, cursor, PAGE_SIZE) }));
  const selection = useSelection(filter);
  const checkbox = (key: Key): ReactNode => (
    // The click must not reach the row, which would open the key's page.
    <div onClick={(event) => event.stopPropagation()} style={{ padding: 6, margin: -6 }}>
      <Checkbox
        aria-label={`Select ${key.name}`}
        checked={selection.keys.has(key.id)}
        onChange={() => selection.toggle(key)}
      />
    </div>
  );
  return (
    <>
      {hasBulkActions && <BulkActions filter={filter} selection={selection} isEmpty={!query.data?.length} />}
      <PagedTable<Key>
        label="Keys"
        query={query}
        empty={empty}
        keyOf={({ id }) => id}
        linkOf={({ id }) => accountPath('key', id)}
        columns={[
          { title: 'Name', cell: (key) => <AccountName account={key} name={key.name} /> },
          {
            title: 'Secret',
            hideOnPhone: true,
            cell: ({ hint }) => <code className="dim">{hint ? `…${hint}` : NONE}</code>,
          },
          !filter.team && {
            title: 'Team',
            hideOnPhone: true,
            cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated>,
          },
          !filter.user &&
            me.role !== 'member' &&
            Boolean(query.data?.some(({ user }) => user)) && {
              title: 'User',
              hideOnPhone: true,
              cell: ({ user }) => <UserName id={user} />,
            },
          {
            title: 'Expires',
            hideOnPhone: true,
            cell: ({ expires_at }) => <Day time={expires_at} title={expires_at && fullTime(expires_at)} />,
          },
          {
            title: 'Last used',
            hideOnPhone: true,
            cell: ({ last_used_on }) => <Day time={last_used_on} title="The day in UTC" />,
          },
          ...policyColumns('key'),
          hasBulkActions && {
            title: 'Select',
            width: 1,
            pinned: true,
            cell: (key) => mayChange(me, key) && checkbox(key),
          },
        ]}
      />
    </>
  );
}

/** Shows the day in UTC of a date or a time. */
function Day({ time, title }: { readonly time: string | null; readonly title: string | null }): ReactNode {
  if (time === null) return <span className="dim">Never</span>;
  return (
    <time title={title ?? undefined} style={{ whiteSpace: 'nowrap' }}>
      {time.slice(0, 10)}
    </time>
  );
}
