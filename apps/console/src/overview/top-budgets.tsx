import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf, type Schemas } from '../api/client';
import { BudgetBar } from '../policies/budget-bar';
import { accountPath } from '../policies/kinds';
import { Truncated } from '../components/indicators';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';

export function TopBudgets({ team }: { readonly team: string | undefined }): ReactNode {
  const query = useQuery({
    queryKey: ['budgets', team],
    queryFn: () => dataOf(api.GET('/admin/v1/budgets', { params: { query: { team, limit: 5 } } })),
    refetchInterval: 60_000,
  });
  return (
    <Panel title="Budgets nearest their limit">
      <QueryView query={query}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty title="No budgets">A key, a user, a team or the organization can have one.</Empty>
          ) : (
            <Stack gap={10}>
              {data.map((budget) => (
                <BudgetBar
                  key={[budget.kind, budget.id, budget.team, budget.period, budget.model].join()}
                  budget={budget}
                >
                  <Link to={accountPath(budget.kind, budget.id, budget.team)} style={{ minWidth: 0 }}>
                    <Truncated>{labelOf(budget)}</Truncated>
                  </Link>
                </BudgetBar>
              ))}
            </Stack>
          )
        }
      </QueryView>
    </Panel>
  );
}

function labelOf({ kind, name }: Schemas['HeldBudget']): string {
  if (kind === 'organization') return 'Organization';
  return kind === 'team' ? name : `${name} (${kind})`;
}
