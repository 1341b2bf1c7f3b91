import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { KeysPanel } from '../keys/keys-panel';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DefaultsPanel } from '../policies/defaults-panel';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { TeamForm } from './team-form';
import { TeamMembers } from './team-members';

export function TeamPage(): ReactNode {
  const { name = '' } = useParams();
  const params = { path: { name } };
  const query = useQuery({
    queryKey: ['team', name],
    queryFn: () => dataOf(api.GET('/admin/v1/teams/{name}', { params })),
  });
  const buttons = (team: Schemas['TeamView']): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <TeamForm existing={team} onClose={close} />}</DialogButton>
      <DeleteButton
        noun="team"
        name={name}
        leaveTo="/teams"
        run={() => api.DELETE('/admin/v1/teams/{name}', { params })}
      >
        The team's keys must be revoked or moved first. Its usage stays in the ledger.
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={name}
      parent={{ title: 'Teams', to: '/teams' }}
      query={query}
      requests={{ team: name }}
      buttons={buttons}
    >
      {(team) => (
        <>
          <div className="grid pair">
            <AccountDetails
              account={team}
              of={{
                'Weight in queues': team.weight,
                'Prompts and responses': team.log_content ? 'Stored' : 'Not stored',
              }}
            />
            <PolicyPanel kind="team" account={team} />
          </div>
          <DefaultsPanel
            account={team}
            subjects={['member', 'customer']}
            save={(body) => api.PATCH('/admin/v1/teams/{name}', { params, body })}
          />
          <TeamMembers team={name} />
          <KeysPanel team={name} />
          <RecentUsage of={{ team: name }} />
        </>
      )}
    </AccountPage>
  );
}
