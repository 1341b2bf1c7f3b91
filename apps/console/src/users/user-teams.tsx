import { useQueries } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { memberQuery } from '../teams/member-query';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { Table } from '../components/table';
import { useMe } from '../sign-in/me';

/** Lists a user's teams, each with the policy of the user's membership. */
export function UserTeams({ user: { id, teams } }: { readonly user: Schemas['UserView'] }): ReactNode {
  const { role } = useMe();
  const query = useQueries({
    queries: teams.map((team) => memberQuery(team, id)),
    combine: (results) => ({
      data: results.every(({ data }) => data) ? results.flatMap(({ data }) => data ?? []) : undefined,
      error: results.find(({ error }) => error)?.error ?? null,
      refetch: () => results.map(({ refetch }) => refetch()),
    }),
  });
  return (
    <Panel
      title="Teams"
      aside={<span className="dim small">Each team's own limits and budgets apply as well.</span>}
      flush
    >
      <QueryView query={query}>
        {(members) =>
          members.length === 0 ? (
            <Empty title="This user is in no team" />
          ) : (
            <Table<Schemas['MemberView']>
              label="Teams"
              rows={members}
              keyOf={({ team }) => team}
              linkOf={role === 'member' ? undefined : ({ team }) => accountPath('member', id, team)}
              columns={[
                { title: 'Member of', cell: (member) => <AccountName account={member} name={member.team} /> },
                ...policyColumns('member'),
              ]}
            />
          )
        }
      </QueryView>
    </Panel>
  );
}
