import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Truncated, Tag } from '../components/indicators';
import type { Column } from '../components/table';
import { BudgetBar } from './budget-bar';
import { budgetsOf, usedShare } from './budgets';
import { ACCOUNT_NOUNS, stopLabel } from './key-stops';
import { hasDefaults, hasPart, type Account as OwnAccount, type Kind } from './kinds';
import { limitsText } from './limits';

/** A key also says what its other accounts add. */
type Account = OwnAccount & Partial<Pick<Schemas['KeyView'], 'stopped_by' | 'inherits'>>;

export function policyColumns(kind: Kind): (Column<Account> | false)[] {
  return [
    hasPart(kind, 'models') && {
      title: 'Models',
      hideOnPhone: true,
      cell: ({ models, inherits }) =>
        models?.length ? (
          <Truncated>{models.join(', ')}</Truncated>
        ) : (
          <span className="dim">
            {models ? 'None' : kind === 'member' ? "The team's" : (setBy(inherits?.models) ?? 'All')}
          </span>
        ),
    },
    hasPart(kind, 'limits') && {
      title: 'Limits',
      hideOnPhone: true,
      cell: (account) =>
        limitsText(account) || (
          <span className="dim">{setBy(account.inherits?.limits) ?? (hasDefaults(kind) ? 'Not set' : 'None')}</span>
        ),
    },
    { title: 'Budget', width: '21%', cell: (account) => <FullestBudget account={account} /> },
  ];
}

/** Returns text such as "From user, team" for a part that only a key's other accounts set. */
function setBy(kinds: Schemas['InheritedParts']['models'] = []): string | undefined {
  return kinds.length === 0 ? undefined : `From ${kinds.map((kind) => ACCOUNT_NOUNS[kind].toLowerCase()).join(', ')}`;
}

/** Shows the one of an account's budgets that is nearest its limit. */
export function FullestBudget({ account }: { readonly account: Account }): ReactNode {
  const [fullest, ...others] = budgetsOf(account).toSorted((a, b) => usedShare(b) - usedShare(a));
  if (fullest === undefined) return <span className="dim">{setBy(account.inherits?.budgets) ?? 'No budget'}</span>;
  return <BudgetBar budget={fullest} notes={[others.length > 0 && `${others.length} more`]} />;
}

export function AccountName({ account, name }: { readonly account: Account; readonly name: string }): ReactNode {
  return (
    <Group component="span" gap="2px 8px" mih={29} className="strong">
      <Truncated>{name}</Truncated>
      {(statusOf(account) !== 'active' || account.stopped_by) && <AccountStatus account={account} />}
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
  if (statusOf(account) === 'active' && account.stopped_by)
    return <Tag tone="bad">{stopLabel(account.stopped_by)}</Tag>;
  const [tone, text] = STATUSES[statusOf(account)];
  return <Tag tone={tone}>{text}</Tag>;
}

function statusOf({ status, blocked }: Account): keyof typeof STATUSES {
  return status ?? (blocked ? 'blocked' : 'active');
}
