import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { TeamFilter, TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { NONE } from '../format/numbers';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { NewButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { Page } from '../components/page';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { UserForm } from './user-form';
import { userName } from './user-names';

const PARAMETERS = ['search', 'team', 'dialog'] as const;

export function UsersPage(): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const [{ search, team, dialog }, setUrl] = useUrlState(PARAMETERS);
  const query = usePaged(['users', search, team], (cursor) =>
    api.GET('/admin/v1/users', { params: { query: { search, team, cursor, limit: 50 } } }),
  );
  const empty =
    (search ?? team) ? (
      <Empty title="No user matches" />
    ) : (
      <Empty title="No users yet">
        A user is a person, whose budget covers all their keys. Single sign-on and SCIM also create users.
      </Empty>
    );
  return (
    <Page title="Users" actions={isAdmin && <NewButton onClick={() => setUrl({ dialog: 'new' })}>New user</NewButton>}>
      <Group gap={8} className="filters">
        <TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
        <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS}>
          <PagedTable
            label="Users"
            query={query}
            empty={empty}
            keyOf={({ id }) => id}
            linkOf={({ id }) => accountPath('user', id)}
            columns={[
              { title: 'User', cell: (user) => <AccountName account={user} name={userName(user)} /> },
              { title: 'Name', hideOnPhone: true, cell: ({ name }) => <Truncated>{name ?? NONE}</Truncated> },
              {
                title: 'Teams',
                hideOnPhone: true,
                cell: ({ teams }) => <Truncated>{teams.join(', ') || NONE}</Truncated>,
              },
              ...policyColumns('user'),
            ]}
          />
        </UrlCheck>
      </Panel>
      {dialog === 'new' && isAdmin && <UserForm onClose={() => setUrl({ dialog: undefined })} />}
    </Page>
  );
}
