import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { useModels } from '../api/lists';
import { usePaged } from '../api/use-paged';
import { NamesField } from '../input/names-field';
import { TextField } from '../input/text-field';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { accountPath } from '../policies/kinds';
import { AccountName, policyColumns } from '../policies/policy-columns';
import { PolicyDialog } from '../policies/policy-dialog';
import { usePolicyDraft } from '../policies/policy-draft';
import { PolicyFields } from '../policies/policy-fields';
import { PolicyPanel } from '../policies/policy-panel';
import { DialogButton } from '../components/buttons';
import { Tags, Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';

type ProviderBudget = Schemas['ProviderBudgetView'];

const EFFECT = "When a provider's budget is spent, its targets are skipped.";

export function ProviderBudgetsPanel(): ReactNode {
  const query = usePaged(['provider-budgets'], (cursor) =>
    api.GET('/admin/v1/provider-budgets', { params: { query: { cursor, limit: 50 } } }),
  );
  const create = useMe().role === 'admin' && (
    <DialogButton label="New provider budget">{(close) => <ProviderBudgetForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Provider budgets" aside={create} flush>
      <PagedTable<ProviderBudget>
        label="Provider budgets"
        query={query}
        empty={<Empty title="No provider has a budget">{EFFECT}</Empty>}
        keyOf={({ name }) => name}
        linkOf={({ name }) => accountPath('provider', name)}
        columns={[
          { title: 'Name', cell: (budget) => <AccountName account={budget} name={budget.name} /> },
          {
            title: 'Providers',
            hideOnPhone: true,
            cell: ({ providers }) => <Truncated>{providers.join(', ')}</Truncated>,
          },
          ...policyColumns('provider'),
        ]}
      />
    </Panel>
  );
}

export function ProviderBudgetPage(): ReactNode {
  const { name = '' } = useParams();
  const params = { path: { name } };
  const query = useQuery({
    queryKey: ['provider-budget', name],
    queryFn: () => dataOf(api.GET('/admin/v1/provider-budgets/{name}', { params })),
  });
  const buttons = (budget: ProviderBudget): ReactNode => (
    <>
      <DialogButton label="Edit">{(close) => <ProviderBudgetForm existing={budget} onClose={close} />}</DialogButton>
      <DeleteButton
        noun="provider budget"
        name={name}
        leaveTo="/organization"
        run={() => api.DELETE('/admin/v1/provider-budgets/{name}', { params })}
      >
        This budget will no longer limit what is spent at its providers.
      </DeleteButton>
    </>
  );
  return (
    <AccountPage
      title={name}
      parent={{ title: 'Organization', to: '/organization' }}
      query={query}
      requests={query.data?.providers.length === 1 ? { provider: query.data.providers[0] } : undefined}
      hasStatus={false}
      buttons={buttons}
    >
      {(budget) => (
        <div className="grid pair">
          <AccountDetails account={budget} of={{ Providers: <Tags names={budget.providers} /> }} />
          <PolicyPanel kind="provider" title="Budget" account={budget} note={EFFECT} />
        </div>
      )}
    </AccountPage>
  );
}

function ProviderBudgetForm({
  existing,
  onClose,
}: {
  readonly existing?: ProviderBudget;
  readonly onClose: () => void;
}): ReactNode {
  const known = [...new Set(useModels().data?.flatMap(({ targets }) => targets.map(({ provider }) => provider)))];
  const { draft, set, changes } = usePolicyDraft(
    existing,
    { name: '', providers: existing?.providers ?? [] },
    ({ providers }) => ({
      providers: providers.length === 0 ? null : providers,
    }),
  );
  const save = async (if_version: number | undefined): Promise<void> => {
    if (existing)
      await api.PATCH('/admin/v1/provider-budgets/{name}', {
        params: { path: { name: existing.name } },
        body: { ...changes(), if_version },
      });
    else await api.POST('/admin/v1/provider-budgets', { body: { ...changes(), name: draft.name.trim() } });
  };
  return (
    <PolicyDialog name={existing?.name} noun="provider budget" existing={existing} save={save} onClose={onClose}>
      {!existing && (
        <TextField
          label="Name"
          data-autofocus
          required
          maxLength={64}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
      )}
      <NamesField
        label="Providers"
        description="The providers that share the budget. With none, it is for the provider that has its name."
        known={known}
        value={draft.providers}
        onChange={(providers) => set({ providers })}
      />
      <PolicyFields kind="provider" draft={draft} set={set} />
    </PolicyDialog>
  );
}
