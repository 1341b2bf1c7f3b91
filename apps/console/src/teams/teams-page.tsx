import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useTeams } from '../api/lists';
import { TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { NewButton } from '../components/buttons';
import { LongTable } from '../components/long-table';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { TeamForm } from './team-form';

const PARAMETERS = ['search', 'dialog'] as const;

export function TeamsPage(): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const [{ search = '', dialog }, setUrl] = useUrlState(PARAMETERS);
  const query = useTeams();
  const create = isAdmin && <NewButton onClick={() => setUrl({ dialog: 'new' })}>New team</NewButton>;
  return (
    <Page title="Teams" actions={create}>
      <Group className="filters">
        <TextFilter label="Search" value={search} onChange={(value) => setUrl({ search: value })} />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS}>
          <QueryView query={query}>
            {(teams) => {
              const found = teams.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
              if (teams.length === 0)
                return <Empty title="No teams yet">A team's keys share its models, its limits and its budget.</Empty>;
              if (found.length === 0) return <Empty title="No team matches" />;
              return (
                <LongTable<Schemas['TeamView']>
                  label="Teams"
                  rows={found}
                  keyOf={({ name }) => name}
                  linkOf={({ name }) => accountPath('team', name)}
                  columns={[
                    { title: 'Name', cell: (team) => <AccountName account={team} name={team.name} /> },
                    ...policyColumns('team'),
                  ]}
                />
              );
            }}
          </QueryView>
        </UrlCheck>
      </Panel>
      {dialog === 'new' && isAdmin && <TeamForm onClose={() => setUrl({ dialog: undefined })} />}
    </Page>
  );
}
