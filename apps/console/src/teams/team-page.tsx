import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { pathWith } from '../filters/use-url-state';
import { fullTime } from '../format/times';
import { GrantStatus, ReadOnly } from '../grants/grant-columns';
import { GrantPanel } from '../grants/grant-panel';
import { RecentUsage } from '../grants/recent-usage';
import { Facts } from '../parts/facts';
import { Page } from '../parts/page';
import { Panel } from '../parts/panel';
import { Loaded } from '../parts/states';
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
      <GrantStatus grant={team} />
      <ReadOnly grant={team} />
    </>
  );
  const actions = team && (
    <>
      <Button component={Link} to={pathWith('/requests', { team: name })} variant="default">
        Its requests
      </Button>
      {role === 'admin' &&
        team.source === 'api' &&
        (['Edit', 'Delete'] as const).map((verb) => (
          <Button
            key={verb}
            variant="default"
            c={verb === 'Delete' ? 'var(--bad)' : undefined}
            onClick={() => setDialog(verb)}
          >
            {verb}
          </Button>
        ))}
    </>
  );
  return (
    <Page title={name} parent={{ title: 'Teams', to: '/teams' }} badges={badges} actions={actions}>
      <Loaded query={query}>
        {(shown) => (
          <>
            <div className="grid pair">
              <TeamFacts team={shown} />
              <GrantPanel grant={shown} />
            </div>
            <TeamKeys team={name} />
            <RecentUsage of={{ team: name }} />
            {dialog === 'Edit' && <TeamForm old={shown} onClose={close} />}
            {dialog === 'Delete' && <DeleteTeam name={name} onClose={close} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function TeamFacts({ team }: { readonly team: Schemas['TeamView'] }): ReactNode {
  return (
    <Panel title="Details">
      <Facts
        of={{
          Source: team.source === 'config' && 'The config, and it can be changed only there',
          Created: team.created_at && fullTime(team.created_at),
          'Weight in queues': team.weight,
          'Prompts and answers': team.log_content ? 'Stored' : 'Not stored',
          Metadata: Object.keys(team.metadata).length > 0 && <code>{JSON.stringify(team.metadata)}</code>,
        }}
      />
    </Panel>
  );
}
