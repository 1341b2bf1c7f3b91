import type { ReactNode } from 'react';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { DialogButton } from '../components/buttons';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { TagForm } from './tag-form';

export function TagsPanel(): ReactNode {
  const query = usePaged(['tags'], (cursor) => api.GET('/admin/v1/tags', { params: { query: { cursor, limit: 50 } } }));
  const create = useMe().role === 'admin' && (
    <DialogButton label="New tag">{(close) => <TagForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Tags" aside={create} flush>
      <PagedTable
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
