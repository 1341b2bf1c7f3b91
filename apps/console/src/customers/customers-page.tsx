import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { usePaged } from '../api/use-paged';
import { TeamFilter, TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { NONE } from '../format/numbers';
import { AccountName } from '../policies/account-status';
import { accountPath } from '../policies/kinds';
import { policyColumns } from '../policies/policy-columns';
import { NewButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { OpenById } from '../components/open-by-id';
import { Page } from '../components/page';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { CustomerForm } from './customer-form';

const PARAMETERS = ['search', 'team', 'dialog'] as const;

/** The API searches by at most this many characters, so the rest of a longer search, such as a UUID, is matched here. */
const MAX_PREFIX = 32;

export function CustomersPage(): ReactNode {
  const isAdmin = useMe().role === 'admin';
  const [{ search, team, dialog }, setUrl] = useUrlState(PARAMETERS);
  const query = usePaged(['customers', search, team], async (cursor) => {
    const prefix = search && [...search].slice(0, MAX_PREFIX).join('');
    const page = await dataOf(
      api.GET('/admin/v1/customers', { params: { query: { search: prefix, team, cursor, limit: 50 } } }),
    );
    return { data: { ...page, data: page.data.filter(({ id }) => id.startsWith(search ?? '')) } };
  });
  const pathOf = (id: string): string => accountPath('customer', id, team);
  const lookUp = search && (
    <Button component={Link} to={pathOf(search)} variant="default">
      Look up this id
    </Button>
  );
  const empty = (
    <Empty title={(search ?? team) ? 'No record matches' : 'No customer has a record'} action={lookUp}>
      A customer is the end user that a request names. Only those with settings of their own are listed, and any other
      can be looked up by its id.
    </Empty>
  );
  const actions = (
    <>
      <OpenById label="Look up a customer by its id" placeholder="Look up any id" pathOf={pathOf} />
      {isAdmin && <NewButton onClick={() => setUrl({ dialog: 'new' })}>New customer</NewButton>}
    </>
  );
  return (
    <Page title="Customers" actions={actions}>
      <Group gap={8} className="filters">
        <TextFilter label="Id starts with" value={search} onChange={(value) => setUrl({ search: value })} />
        <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
      </Group>
      <Panel flush>
        <UrlCheck names={PARAMETERS}>
          <PagedTable<Schemas['CustomerView']>
            label="Customers"
            query={query}
            empty={empty}
            keyOf={(customer) => `${customer.team} ${customer.id}`}
            linkOf={(customer) => accountPath('customer', customer.id, customer.team)}
            columns={[
              { title: 'Id', cell: (customer) => <AccountName account={customer} name={customer.id} /> },
              { title: 'Name', hideOnPhone: true, cell: ({ name }) => <Truncated>{name ?? NONE}</Truncated> },
              {
                title: 'Team',
                hideOnPhone: true,
                cell: (customer) => (
                  <Truncated>{customer.team ?? (customer.shared ? 'Shared by all' : 'Each team')}</Truncated>
                ),
              },
              ...policyColumns('customer'),
            ]}
          />
        </UrlCheck>
      </Panel>
      {dialog === 'new' && isAdmin && <CustomerForm team={team} onClose={() => setUrl({ dialog: undefined })} />}
    </Page>
  );
}
