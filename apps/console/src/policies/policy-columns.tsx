import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Truncated, Tag } from '../components/indicators';
import type { Column } from '../components/table';
import { BudgetBar } from './budget-bar';
import { budgetsOf, usedShare } from './budgets';
import { hasDefaults, hasPart, type Account, type Kind } from './kinds';
import { limitsText } from './limits';

export function policyColumns(kind: Kind): (Column<Account> | false)[] {
  return [
    hasPart(kind, 'models') && {
      title: 'Models',
      hideOnPhone: true,
      cell: ({ models }) =>
        models?.length ? (
          <Truncated>{models.join(', ')}</Truncated>
        ) : (
          <span className="dim">{models ? 'None' : kind === 'member' ? "The team's" : 'All'}</span>
        ),
    },
    hasPart(kind, 'limits') && {
      title: 'Limits',
      hideOnPhone: true,
      cell: (account) => limitsText(account) || <span className="dim">{hasDefaults(kind) ? 'Not set' : 'None'}</span>,
    },
    { title: 'Budget', width: '21%', cell: (account) => <FullestBudget account={account} /> },
  ];
}

/** Shows the one of an account's budgets that is nearest its limit. */
export function FullestBudget({ account }: { readonly account: Account }): ReactNode {
  const [fullest, ...others] = budgetsOf(account).toSorted((a, b) => usedShare(b) - usedShare(a));
  if (fullest === undefined) return <span className="dim">No budget</span>;
  return <BudgetBar budget={fullest} notes={[others.length > 0 && `${others.length} more`]} />;
}

export function AccountName({ account, name }: { readonly account: Account; readonly name: string }): ReactNode {
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Truncated>{name}</Truncated>
      {statusOf(account) !== 'active' && <AccountStatus account={account} />}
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
  deactivated: ['bad', 'Deactivated'],
  deleted: ['plain', 'Deleted'],
  expired: ['warn', 'Expired'],
  revoked: ['plain', 'Revoked'],
} as const;

export function AccountStatus({ account }: { readonly account: Account }): ReactNode {
  const [tone, text] = STATUSES[statusOf(account)];
  return <Tag tone={tone}>{text}</Tag>;
}

function statusOf({ status, blocked }: Account): keyof typeof STATUSES {
  return status ?? (blocked ? 'blocked' : 'active');
}
