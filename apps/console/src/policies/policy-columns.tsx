import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { Truncated } from '../components/indicators';
import type { Column } from '../components/table';
import { BudgetBar } from './budget-bar';
import { budgetsOf, usedShare } from './budgets';
import { ACCOUNT_NOUNS } from './key-stops';
import { hasDefaults, hasPart, type Account, type Kind } from './kinds';
import { limitsText } from './limits';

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
function FullestBudget({ account }: { readonly account: Account }): ReactNode {
  const [fullest, ...others] = budgetsOf(account).toSorted((a, b) => usedShare(b) - usedShare(a));
  if (fullest === undefined) return <span className="dim">{setBy(account.inherits?.budgets) ?? 'No budget'}</span>;
  return <BudgetBar budget={fullest} notes={[others.length > 0 && `${others.length} more`]} />;
}
