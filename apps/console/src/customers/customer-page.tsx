import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Navigate, useSearchParams } from 'react-router';
import { api, dataOf, dataOrNull, type Schemas } from '../api/client';
import { TeamFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { AccountLink } from '../policies/account-link';
import { AccountDetails, AccountPage } from '../policies/account-page';
import { BlockButton } from '../policies/block-button';
import { DeleteButton } from '../policies/delete-button';
import { PolicyPanel } from '../policies/policy-panel';
import { RecentUsage } from '../policies/recent-usage';
import { DialogButton } from '../components/buttons';
import { Notice } from '../components/indicators';
import { CustomerForm, saveCustomer } from './customer-form';

/** The policy that applies to a customer, with defaults, and the stored record, which is what a form edits. */
type Customer = Schemas['CustomerView'] & { readonly record: Schemas['CustomerView'] | null };

export function CustomerPage(): ReactNode {
  // Ids are compared exactly, so this one is not trimmed as a filter would be.
  const id = useSearchParams()[0].get('id') ?? '';
  const [{ team }, setUrl] = useUrlState(['team']);
  const params = { path: { id }, query: { team } };
  const query = useQuery({
    queryKey: ['customer', id, team],
    queryFn: async (): Promise<Customer> => {
      const [effective, record] = await Promise.all([
        dataOf(api.GET('/admin/v1/customers/{id}', { params: { ...params, query: { team, effective: true } } })),
        dataOrNull(api.GET('/admin/v1/customers/{id}', { params })),
      ]);
      return { ...effective, record };
    },
    enabled: id !== '',
  });
  if (id === '') return <Navigate to="/customers" replace />;
  const buttons = ({ record }: Customer): ReactNode => (
    <>
      <DialogButton label="Edit">
        {(close) => <CustomerForm id={id} team={team} record={record} onClose={close} />}
      </DialogButton>
      <BlockButton
        noun="customer"
        name={id}
        isBlocked={record?.blocked ?? false}
        save={(blocked) => saveCustomer(id, team, record !== null, { blocked })}
      >
        {`Requests that name this customer will be refused in ${team === undefined ? 'every team' : `the team ${team}`}.`}
      </BlockButton>
      {record && (
        <DeleteButton noun="record" name={id} run={() => api.DELETE('/admin/v1/customers/{id}', { params })}>
          The defaults will apply to the customer again, and any block in this record will end. The customer keeps its
          spend.
        </DeleteButton>
      )}
    </>
  );
  return (
    <AccountPage
      title={id}
      parent={{ title: 'Customers', to: '/customers' }}
      query={query}
      requests={{ end_user: id, team }}
      buttons={buttons}
    >
      {(customer) => (
        <UrlCheck names={['id', 'team']}>
          <Group className="filters">
            <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
          </Group>
          {customer.blocked && !customer.record?.blocked && (
            <Notice tone="warn">The customer's record for every team blocks it.</Notice>
          )}
          <div className="grid pair">
            <AccountDetails
              account={customer}
              of={{
                Id: <code>{id}</code>,
                Name: customer.name,
                Team: customer.team ? (
                  <AccountLink kind="team" id={customer.team} />
                ) : customer.shared ? (
                  'All teams together'
                ) : (
                  'Each team separately'
                ),
                Record: customer.record ? 'Stored' : customer.team ? 'None in this team' : 'None for every team',
              }}
            />
            <PolicyPanel
              kind="customer"
              title="Limits and budget, with defaults"
              account={customer}
              note={
                customer.team === null &&
                !customer.shared &&
                'The spend is that of the team that has spent most. Choose a team to see its spend, its defaults and its own record.'
              }
            />
          </div>
          <RecentUsage of={{ end_user: id, team }} />
        </UrlCheck>
      )}
    </AccountPage>
  );
}
