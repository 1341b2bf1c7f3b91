import { Button } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'react-router';
import { pathWith } from '../filters/use-url-state';
import { fullTime } from '../format/times';
import { DetailList } from '../components/details';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { AccountStatus, ReadOnly } from './account-status';
import type { Account } from './kinds';

interface Props<T> extends Pick<ComponentProps<typeof Page>, 'title' | 'parent'> {
  readonly query: UseQueryResult<T>;
  /** The filters that find the account's requests. */
  readonly requests?: Parameters<typeof pathWith>[1];
  /** True if the buttons are shown. By default they are for an admin, unless the config declares the account. */
  readonly mayChange?: boolean;
  /** False for a kind of account that cannot be blocked. */
  readonly hasStatus?: boolean;
  readonly buttons: (account: T) => ReactNode;
  readonly children: (account: T) => ReactNode;
}

/** The frame of every account's page: its status, its buttons, and its loading and error states. */
export function AccountPage<T extends Account>({
  query,
  requests,
  mayChange,
  hasStatus = true,
  buttons,
  children,
  ...page
}: Props<T>): ReactNode {
  const { role } = useMe();
  const account = query.data;
  const badges = account && (
    <>
      {hasStatus && <AccountStatus account={account} />}
      <ReadOnly account={account} />
    </>
  );
  const actions = account && (
    <>
      {requests && (
        <Button component={Link} to={pathWith('/requests', requests)} variant="default">
          Show requests
        </Button>
      )}
      {(mayChange ?? (role === 'admin' && account.source === 'api')) && buttons(account)}
    </>
  );
  return (
    <Page {...page} badges={badges} actions={actions}>
      <QueryView query={query}>{children}</QueryView>
    </Page>
  );
}

interface DetailsProps extends ComponentProps<typeof DetailList> {
  readonly account: Account;
}

/** Lists the details in `of`, and then those that every kind of account has. */
export function AccountDetails({ account: { source, created_at, metadata = {} }, of }: DetailsProps): ReactNode {
  return (
    <Panel title="Details">
      <DetailList
        of={{
          ...of,
          Source: source === 'config' && 'The config, and it can be changed only there',
          Created: created_at && fullTime(created_at),
          Metadata: Object.keys(metadata).length > 0 && <code>{JSON.stringify(metadata)}</code>,
        }}
      />
    </Panel>
  );
}
