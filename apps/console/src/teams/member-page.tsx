import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, type Schemas } from '../api/client';
import { KeysPanel } from '../keys/keys-panel';
import { AccountLink } from '../policies/account-link';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { accountPath } from '../policies/kinds';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { userName } from '../users/user-names';
import { DialogButton } from '../components/buttons';
import { MemberForm } from './member-form';
import { memberQuery } from './member-query';
import { ADDED_BY } from './team-members';

export function MemberPage(): ReactNode {
  const { name: team = '', user = '' } = useParams();
  const query = useQuery(memberQuery(team, user));
  const title = query.data ? userName({ ...query.data, id: user }) : 'Member';
  const teamPath = accountPath('team', team);
  const buttons = (member: Schemas['MemberView']): ReactNode => (
    <>
      <DialogButton label="Edit">
        {(close) => <MemberForm team={team} existing={member} onClose={close} />}
      </DialogButton>
      <DeleteButton
        verb="Remove"
        noun="member"
        name={title}
        leaveTo={teamPath}
        run={() => api.DELETE('/admin/v1/teams/{name}/members/{user}', { params: { path: { name: team, user } } })}
      >
        The user's keys in this team will be refused, unless the user joins it again.
        {member.added_by !== 'api' &&
          ' The identity provider can add the user again, so also remove the user from its group there.'}
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={title}
      parent={{ title: team, to: teamPath }}
      query={query}
      requests={{ team, user }}
      buttons={buttons}
    >
      {(member) => (
        <>
          <div className="grid pair">
            <AccountDetails
              account={member}
              of={{
                User: (
                  <AccountLink kind="user" id={user}>
                    {title}
                  </AccountLink>
                ),
                Team: <AccountLink kind="team" id={team} />,
                'Added by': ADDED_BY[member.added_by],
              }}
            />
            <PolicyPanel
              kind="member"
              account={member}
              note="These cover what the user does in this team. The team's default limits apply where the member has none."
            />
          </div>
          <KeysPanel team={team} user={user} />
          <RecentUsage of={{ team, user }} />
        </>
      )}
    </AccountPage>
  );
}
