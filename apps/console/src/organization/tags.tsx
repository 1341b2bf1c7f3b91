import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { usePaged } from '../api/use-paged';
import { TextField } from '../input/text-field';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { accountPath } from '../policies/kinds';
import { AccountName, policyColumns } from '../policies/policy-columns';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';

type Tag = Schemas['TagView'];

export function TagsPanel(): ReactNode {
  const query = usePaged(['tags'], (cursor) => api.GET('/admin/v1/tags', { params: { query: { cursor, limit: 50 } } }));
  const create = useMe().role === 'admin' && (
    <DialogButton label="New tag">{(close) => <TagForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Tags" aside={create} flush>
      <PagedTable<Tag>
        label="Tags"
        query={query}
        empty={
          <Empty title="No tag has settings">
            A tag's budget and limits cover the requests that carry it, in every team.
          </Empty>
        }
        keyOf={({ name }) => name}
        linkOf={({ name }) => accountPath('tag', name)}
        columns={[
          { title: 'Name', cell: (tag) => <AccountName account={tag} name={tag.name} /> },
          ...policyColumns('tag'),
        ]}
      />
    </Panel>
  );
}

export function TagPage(): ReactNode {
  const { name = '' } = useParams();
  const params = { path: { name } };
  const query = useQuery({
    queryKey: ['tag', name],
    queryFn: () => dataOf(api.GET('/admin/v1/tags/{name}', { params })),
  });
  const buttons = (tag: Tag): ReactNode => (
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

function TagForm({ existing, onClose }: { readonly existing?: Tag; readonly onClose: () => void }): ReactNode {
  const { draft, set, changes } = usePolicyDraft(existing, { name: '' }, () => ({}));
  const save = async (if_version: number | undefined): Promise<void> => {
    if (existing)
      await api.PATCH('/admin/v1/tags/{name}', {
        params: { path: { name: existing.name } },
        body: { ...changes(), if_version },
      });
    else await api.POST('/admin/v1/tags', { body: { ...changes(), name: draft.name.trim() } });
  };
  return (
    <PolicyDialog name={existing?.name} noun="tag" existing={existing} save={save} onClose={onClose}>
      {!existing && (
        <TextField
          label="Name"
          description="Exactly as requests carry it."
          data-autofocus
          required
          maxLength={64}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
      )}
      <PolicyFields kind="tag" draft={draft} set={set} />
    </PolicyDialog>
  );
}
