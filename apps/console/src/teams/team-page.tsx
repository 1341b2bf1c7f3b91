import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { fullTime } from '../format/times';
import { AccountStatus, ReadOnly } from '../policies/policy-columns';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DetailList } from '../components/details';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { DeleteTeam } from './delete-team';
import { TeamForm } from './team-form';
import { TeamKeys } from './team-keys';

export function TeamPage(): ReactNode {
  const { name = '' } = useParams();
  const { role } = useMe();
  const [dialog, setDialog] = useState<'Edit' | 'Delete'>();
  const close = (): void => setDialog(undefined);
  const query = useQuery({
    queryKey: ['team', name],
    queryFn: () => dataOf(api.GET('/admin/v1/teams/{name}', { params: { path: { name } } })),
  });
  const team = query.data;
  const badges = team && (
    <>
      <AccountStatus account={team} />
      <ReadOnly account={team} />
    </>
  );
  const actions = team && (
    <>
      <Button component={Link} to={pathWith('/requests', { team: name })} variant="default">
        Its requests
      </Button>
      {role === 'admin' &&
        team.source === 'api' &&
        (['Edit', 'Delete'] as const).map((action) => (
          <Button
            key={action}
            variant="default"
            c={action === 'Delete' ? 'var(--bad)' : undefined}
            onClick={() => setDialog(action)}
          >
            {action}
          </Button>
        ))}
    </>
  );
  return (
    <Page title={name} parent={{ title: 'Teams', to: '/teams' }} badges={badges} actions={actions}>
      <QueryView query={query}>
        {(shown) => (
          <>
            <div className="grid pair">
              <TeamDetails team={shown} />
              <PolicyPanel account={shown} />
            </div>
            <TeamKeys team={name} />
            <RecentUsage of={{ team: name }} />
            {dialog === 'Edit' && <TeamForm existing={shown} onClose={close} />}
            {dialog === 'Delete' && <DeleteTeam name={name} onClose={close} />}
          </>
        )}
      </QueryView>
    </Page>
  );
}

function TeamDetails({ team }: { readonly team: Schemas['TeamView'] }): ReactNode {
  return (
    <Panel title="Details">
      <DetailList
        of={{
          Source: team.source === 'config' && 'The config, and it can be changed only there',
          Created: team.created_at && fullTime(team.created_at),
          'Weight in queues': team.weight,
          'Prompts and responses': team.log_content ? 'Stored' : 'Not stored',
          Metadata: Object.keys(team.metadata).length > 0 && <code>{JSON.stringify(team.metadata)}</code>,
        }}
      />
    </Panel>
  );
}
