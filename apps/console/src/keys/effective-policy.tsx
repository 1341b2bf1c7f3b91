import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { AccountLink } from '../policies/account-link';
import { BudgetBar } from '../policies/budget-bar';
import { ACCOUNT_NOUNS } from '../policies/key-stops';
import { limitsText } from '../policies/limits';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';
import { QueryView } from '../components/states';
import { Table } from '../components/table';
import type { Key } from './key-list';

type KeyAccount = Schemas['KeyAccountView'];
type Policy = Schemas['PolicyInEffect'];

interface Part {
  readonly name: string;
  /** Returns what one account sets, or false if it sets nothing. */
  readonly show: (policy: Policy) => ReactNode;
  /** What applies if no account sets anything. */
  readonly unset: string;
  /** The field of `inherits` that says whether an account that is not visible sets this part. */
  readonly inherited?: keyof Key['inherits'];
}

interface Row {
  readonly part: string;
  readonly value: ReactNode;
  readonly from?: KeyAccount;
}

const list = (names: readonly string[]): ReactNode => (names.length > 0 ? <Tags names={names} /> : 'None');

const PARTS: readonly Part[] = [
  { name: 'Models', unset: 'All', inherited: 'models', show: ({ models }) => models !== null && list(models) },
  {
    name: 'Tools',
    unset: 'None granted',
    show: ({ tools, tools_only_limit }) =>
      tools !== null && (
        <>
          {list(tools)}
          {tools_only_limit && <span className="dim small">Only if another account grants them</span>}
        </>
      ),
  },
  { name: 'Limits', unset: 'None', inherited: 'limits', show: (policy) => limitsText(policy) || false },
  {
    name: 'Budgets',
    unset: 'None',
    inherited: 'budgets',
    show: ({ budgets }) =>
      budgets.length > 0 && (
        <Stack gap={8} maw={360}>
          {budgets.map((budget, i) => (
            <BudgetBar key={i} budget={budget} />
          ))}
        </Stack>
      ),
  },
  { name: 'Guardrails', unset: 'None', show: ({ guardrails }) => guardrails.length > 0 && list(guardrails) },
];

/** Shows everything that applies to a key's requests, and the account that each part comes from. */
export function EffectivePolicy({ of: key }: { readonly of: Key }): ReactNode {
  const query = useQuery({
    queryKey: ['key-policy', key.id],
    queryFn: () => dataOf(api.GET('/admin/v1/keys/{id}/policy', { params: { path: { id: key.id } } })),
  });
  return (
    <Panel title="Effective policy" aside={<span className="dim small">Every row applies</span>} flush>
      <QueryView query={query}>
        {({ accounts }) => (
          <Table<Row>
            label="Effective policy"
            rows={PARTS.flatMap((part) => rowsOf(part, accounts, key))}
            columns={[
              { title: 'Part', width: '18%', cell: ({ part }) => part },
              { title: 'Setting', cell: ({ value }) => value },
              { title: 'From', width: '28%', cell: ({ from }) => from && <Source account={from} team={key.team} /> },
            ]}
          />
        )}
      </QueryView>
    </Panel>
  );
}

function rowsOf({ name, show, unset, inherited }: Part, accounts: readonly KeyAccount[], key: Key): Row[] {
  const rows = accounts.flatMap((from) => {
    const isSet = inherited !== undefined && key.inherits[inherited].includes(from.kind);
    const value = from.policy
      ? show(from.policy)
      : isSet && <span className="dim">Set, but not visible in your role</span>;
    return value === false ? [] : { part: name, value, from };
  });
  const mayBeHidden = inherited === undefined && accounts.some(({ policy }) => policy === null);
  const value = <span className="dim">{mayBeHidden ? 'None that are visible in your role' : unset}</span>;
  return rows.length > 0 ? rows : [{ part: name, value }];
}

function Source({
  account: { kind, id, policy },
  team,
}: {
  readonly account: KeyAccount;
  readonly team: string | null;
}): ReactNode {
  if (kind === 'key') return 'This key';
  const text = kind === 'team' ? `Team ${id}` : ACCOUNT_NOUNS[kind];
  return policy === null ? (
    text
  ) : (
    <AccountLink kind={kind} id={id} team={team}>
      {text}
    </AccountLink>
  );
}
