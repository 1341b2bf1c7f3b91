import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { pathWith } from '../filters/use-url-state';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { userName } from '../users/user-names';
import { DialogButton } from '../components/buttons';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { MemberForm } from './member-form';

export const ADDED_BY = { api: 'An admin', sso: 'Single sign-on', scim: 'SCIM' } as const;

export function TeamMembers({ team }: { readonly team: string }): ReactNode {
  const query = usePaged(['members', team], (cursor) =>
    api.GET('/admin/v1/teams/{name}/members', { params: { path: { name: team }, query: { cursor, limit: 20 } } }),
  );
  const buttons = (
    <Group gap={8}>
      {query.hasNextPage && (
        <Button component={Link} to={pathWith('/users', { team })} variant="default">
          Search the members
        </Button>
      )}
      {useMe().role === 'admin' && (
        <DialogButton label="New member">{(close) => <MemberForm team={team} onClose={close} />}</DialogButton>
      )}
    </Group>
  );
  return (
    <Panel title="Members" aside={buttons} flush>
      <PagedTable
        label="Members"
        query={query}
        empty={<Empty title="This team has no members" />}
        keyOf={({ user }) => user}
        linkOf={({ user }) => accountPath('member', user, team)}
        columns={[
          {
            title: 'User',
            cell: (member) => <AccountName account={member} name={userName({ ...member, id: member.user })} />,
          },
          { title: 'Added by', hideOnPhone: true, cell: ({ added_by }) => ADDED_BY[added_by] },
          ...policyColumns('member'),
        ]}
      />
    </Panel>
  );
}
