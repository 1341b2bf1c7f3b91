import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { usePaged } from '../api/use-paged';
import { exactUsd } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { KeyName } from '../keys/key-name';
import { UserName } from '../users/user-name';
import { DialogButton } from '../components/buttons';
import { Truncated } from '../components/indicators';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { useMe } from '../sign-in/me';
import { AdjustmentForm } from './adjustment-form';

export function AdjustmentsPanel(): ReactNode {
  const query = usePaged(['adjustments'], (cursor) =>
    api.GET('/admin/v1/adjustments', { params: { query: { cursor, limit: 50 } } }),
  );
  const create = useMe().role === 'admin' && (
    <DialogButton label="New adjustment">{(close) => <AdjustmentForm onClose={close} />}</DialogButton>
  );
  return (
    <Panel title="Adjustments" aside={create} flush>
      <PagedTable
        label="Adjustments"
        stackOnPhone
        query={query}
        empty={
          <Empty title="No adjustments">
            An adjustment credits or charges an account, in its budgets and in reports.
          </Empty>
        }
        keyOf={({ id }) => id}
        columns={[
          { title: 'Counts at', cell: ({ time }) => <time title={fullTime(time)}>{shortTime(time)}</time> },
          { title: 'Who', hideOnPhone: true, cell: ({ actor }) => <KeyName id={actor} /> },
          { title: 'Amount', cell: ({ usd }) => `${exactUsd(Math.abs(usd))} ${usd < 0 ? 'credit' : 'charge'}` },
          { title: 'Account', cell: (adjustment) => <Payer of={adjustment} /> },
          { title: 'Reason', width: '40%', cell: ({ reason }) => <span className="wrap">{reason}</span> },
        ]}
      />
    </Panel>
  );
}

function Payer({ of: { key_id, user, team, customer } }: { readonly of: Schemas['AdjustmentView'] }): ReactNode {
  const accounts = {
    Key: key_id && <KeyName id={key_id} />,
    User: user && <UserName id={user} />,
    Team: team && <Truncated>{team}</Truncated>,
    Customer: customer && <Truncated>{customer}</Truncated>,
  };
  return (
    <Stack gap={0}>
      {Object.entries(accounts).map(
        ([kind, name]) =>
          name && (
            <Group key={kind} gap={6} wrap="nowrap">
              <span className="dim">{kind}</span>
              {name}
            </Group>
          ),
      )}
    </Stack>
  );
}
