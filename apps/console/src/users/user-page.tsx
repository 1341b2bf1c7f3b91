import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { KeysPanel } from '../keys/keys-panel';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { BlockButton } from '../policies/block-button';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { LoginsPanel } from '../self-service/logins-panel';
import { DialogButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { useMe } from '../sign-in/me';
import { UserForm } from './user-form';
import { userName } from './user-names';
import { UserTeams } from './user-teams';

export function UserPage(): ReactNode {
  const { id = '' } = useParams();
  const { role } = useMe();
  const params = { path: { id } };
  const query = useQuery({
    queryKey: ['user', id],
    queryFn: () => dataOf(api.GET('/admin/v1/users/{id}', { params })),
  });
  const buttons = (user: Schemas['UserView']): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <UserForm existing={user} onClose={close} />}</DialogButton>
      <BlockButton
        noun="user"
        name={userName(user)}
        isBlocked={user.blocked}
        save={(blocked) => api.PATCH('/admin/v1/users/{id}', { params, body: { blocked } })}
      >
        All the user's keys will be refused until the user is unblocked, and the user's sessions will end.
      </BlockButton>
      <DeleteButton
        noun="user"
        name={userName(user)}
        leaveTo="/users"
        run={() => api.DELETE('/admin/v1/users/{id}', { params })}
      >
        All the user's keys will be revoked. This cannot be undone. The user's usage stays in the ledger. Single sign-on
        will refuse the person until a user with the same address is created.
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={query.data ? userName(query.data) : 'User'}
      parent={{ title: 'Users', to: '/users' }}
      query={query}
      requests={{ user: id }}
      buttons={buttons}
    >
      {(user) => (
        <>
          {user.status === 'deactivated' && (
            <Notice tone="warn">
              The identity provider has deactivated this user, whose keys are refused until it activates the user again.
            </Notice>
          )}
          <div className="grid pair">
            <AccountDetails account={user} of={{ Id: <code>{id}</code>, Email: user.email, Name: user.name }} />
            <PolicyPanel
              kind="user"
              account={user}
              note="These cover all the user's keys, in every team. The organization's default limits apply where the user has none."
            />
          </div>
          <UserTeams user={user} />
          <KeysPanel user={id} />
          {role === 'admin' && <LoginsPanel user={id} />}
          <RecentUsage of={{ user: id }} />
        </>
      )}
    </AccountPage>
  );
}
