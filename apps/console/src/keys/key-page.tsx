import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { useMe, type Me } from '../sign-in/me';
import { KeyDetails } from './key-details';
import { KeyForm } from './key-form';
import { RotateKey } from './rotate-key';

type Key = Schemas['KeyView'];

export function KeyPage(): ReactNode {
  const { id = '' } = useParams();
  const me = useMe();
  const params = { path: { id } };
  const query = useQuery({ queryKey: ['key', id], queryFn: () => dataOf(api.GET('/admin/v1/keys/{id}', { params })) });
  const buttons = (key: Key): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <KeyForm existing={key} onClose={close} />}</DialogButton>
      <DialogButton label="Rotate">{(close) => <RotateKey of={key} onClose={close} />}</DialogButton>
      <DeleteButton verb="Revoke" noun="key" name={key.name} run={() => api.DELETE('/admin/v1/keys/{id}', { params })}>
        The key's requests will be refused from now on. This cannot be undone. Its usage stays in the ledger.
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={query.data?.name ?? 'Key'}
      parent={{ title: 'Keys', to: '/keys' }}
      query={query}
      requests={{ key_id: id }}
      mayChange={query.data && mayChange(me, query.data)}
      buttons={buttons}
    >
      {(key) => (
        <>
          <div className="grid pair">
            <KeyDetails of={key} />
            <PolicyPanel kind="key" account={key} note={noteOn(key)} />
          </div>
          <RecentUsage of={{ key_id: id }} />
        </>
      )}
    </AccountPage>
  );
}

function noteOn({ user, team }: Key): string | false {
  const owners = [user && 'its user', team && `the team ${team}`].filter(Boolean);
  return owners.length > 0 && `The models, limits and budgets of ${owners.join(' and ')} apply as well.`;
}

/** True if the user may change the key. The API enforces the rule, and this only hides buttons that would fail. */
function mayChange({ role }: Me, key: Key): boolean {
  if (key.source === 'config' || key.status === 'revoked') return false;
  return role === 'admin' || (role !== 'viewer' && key.role === null && key.raw_providers.length === 0);
}
