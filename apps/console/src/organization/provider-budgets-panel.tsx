import type { ReactNode } from 'react';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { DialogButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { ProviderBudgetForm } from './provider-budget-form';

export const EFFECT = "When a provider's budget is spent, its targets are skipped.";

export function ProviderBudgetsPanel(): ReactNode {
  const query = usePaged(['provider-budgets'], (cursor) =>
    api.GET('/admin/v1/provider-budgets', { params: { query: { cursor, limit: 50 } } }),
  );
  const create = useMe().role === 'admin' && (
    <DialogButton label="New provider budget">{(close) => <ProviderBudgetForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Provider budgets" aside={create} flush>
      <PagedTable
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
