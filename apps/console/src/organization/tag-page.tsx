import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { TagForm } from './tag-form';

export function TagPage(): ReactNode {
  const { name = '' } = useParams();
  const params = { path: { name } };
  const query = useQuery({
    queryKey: ['tag', name],
    queryFn: () => dataOf(api.GET('/admin/v1/tags/{name}', { params })),
  });
  const buttons = (tag: Schemas['TagView']): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <TagForm existing={tag} onClose={close} />}</DialogButton>
      <DeleteButton
        noun="tag"
        name={name}
        leaveTo="/organization"
        run={() => api.DELETE('/admin/v1/tags/{name}', { params })}
      >
        Requests can still carry the tag, and it will have no budget, limits or block. Its usage stays in the ledger.
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={name}
      parent={{ title: 'Organization', to: '/organization' }}
      query={query}
      requests={{ tag: name }}
      buttons={buttons}
    >
      {(tag) => (
        <>
          <div className="grid pair">
            <AccountDetails account={tag} of={{ Covers: 'The requests that carry this tag, in every team' }} />
            <PolicyPanel kind="tag" account={tag} />
          </div>
          <RecentUsage of={{ tag: name }} />
        </>
      )}
    </AccountPage>
  );
}
