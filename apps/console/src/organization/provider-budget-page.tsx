import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { DialogButton } from '../components/buttons';
import { Tags } from '../components/indicators';
import { ProviderBudgetForm } from './provider-budget-form';
import { EFFECT } from './provider-budgets-panel';

export function ProviderBudgetPage(): ReactNode {
  const { name = '' } = useParams();
  const params = { path: { name } };
  const query = useQuery({
    queryKey: ['provider-budget', name],
    queryFn: () => dataOf(api.GET('/admin/v1/provider-budgets/{name}', { params })),
  });
  const buttons = (budget: Schemas['ProviderBudgetView']): ReactNode => (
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
