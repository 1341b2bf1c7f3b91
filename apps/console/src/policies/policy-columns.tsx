import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Truncated, Tag } from '../components/indicators';
import type { Column } from '../components/table';
import { BudgetBar } from './budget-bar';
import { limitsText, type Account } from './limits';

export const POLICY_COLUMNS: readonly Column<Account>[] = [
  {
    title: 'Models',
    hideOnPhone: true,
    cell: ({ models }) =>
      models?.length ? (
        <Truncated>{models.join(', ')}</Truncated>
      ) : (
        <span className="dim">{models ? 'None' : 'All'}</span>
      ),
  },
  { title: 'Limits', hideOnPhone: true, cell: (account) => limitsText(account) || <span className="dim">None</span> },
  { title: 'Budget', width: '21%', cell: ({ budget }) => <BudgetBar budget={budget} /> },
];

export function AccountName({ account }: { readonly account: Account }): ReactNode {
  const status = statusOf(account);
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Truncated>{account.name}</Truncated>
      {status !== 'active' && <AccountStatus account={account} />}
      <ReadOnly account={account} />
    </Group>
  );
}

export function ReadOnly({ account }: { readonly account: Account }): ReactNode {
  return account.source === 'config' && <Tag>Config · read-only</Tag>;
}

const STATUSES = {
  active: ['good', 'Active'],
  blocked: ['bad', 'Blocked'],
  expired: ['warn', 'Expired'],
  revoked: ['plain', 'Revoked'],
} as const;

export function AccountStatus({ account }: { readonly account: Account }): ReactNode {
  const [tone, text] = STATUSES[statusOf(account)];
  return <Tag tone={tone}>{text}</Tag>;
}

function statusOf(account: Account): keyof typeof STATUSES {
  if ('status' in account) return account.status;
  return account.blocked ? 'blocked' : 'active';
}
