import { Button, Group } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { useTeams } from '../api/lists';
import { TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { POLICY_COLUMNS, AccountName } from '../policies/policy-columns';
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
  const create = isAdmin && (
    <Button leftSection={<Plus size={14} aria-hidden />} onClick={() => setUrl({ dialog: 'new' })}>
      New team
    </Button>
  );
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
                  linkOf={({ name }) => `/teams/${encodeURIComponent(name)}`}
                  columns={[{ title: 'Name', cell: (team) => <AccountName account={team} /> }, ...POLICY_COLUMNS]}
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
