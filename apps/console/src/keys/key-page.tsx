import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf } from '../api/client';
import { AccountPage } from '../policies/account-page';
import { BlockButton } from '../policies/block-button';
import { DeleteButton } from '../policies/delete-button';
import { stopSentence } from '../policies/key-stops';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { useMe } from '../sign-in/me';
import { EffectivePolicy } from './effective-policy';
import { KeyDetails } from './key-details';
import { KeyForm } from './key-form';
import type { Key } from './key-list';
import { mayChange } from './may-change';
import { RotateKey } from './rotate-key';

export function KeyPage(): ReactNode {
  const { id = '' } = useParams();
  const me = useMe();
  const params = { path: { id } };
  const query = useQuery({ queryKey: ['key', id], queryFn: () => dataOf(api.GET('/admin/v1/keys/{id}', { params })) });
  const buttons = (key: Key): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <KeyForm existing={key} onClose={close} />}</DialogButton>
      <DialogButton label="Rotate">{(close) => <RotateKey of={key} onClose={close} />}</DialogButton>
      <BlockButton
        noun="key"
        name={key.name}
        isBlocked={key.blocked}
        save={(blocked) => api.PATCH('/admin/v1/keys/{id}', { params, body: { blocked } })}
      >
        The key's requests will be refused until you unblock it.
      </BlockButton>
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
          {key.status === 'active' && key.stopped_by && <Notice tone="warn">{stopSentence(key.stopped_by)}</Notice>}
          <div className="grid pair">
            <KeyDetails of={key} />
            <PolicyPanel kind="key" account={key} title="Its own limits and budget" />
          </div>
          <EffectivePolicy of={key} />
          <RecentUsage of={{ key_id: id }} />
        </>
      )}
    </AccountPage>
  );
}
