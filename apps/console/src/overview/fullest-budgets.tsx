import { Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, dataOf } from '../api/client';
import { BudgetBar } from '../grants/budget-bar';
import { Clip } from '../parts/marks';
import { Panel } from '../parts/panel';
import { Empty, Loaded } from '../parts/states';

export function FullestBudgets({ team }: { readonly team: string | undefined }): ReactNode {
  const query = useQuery({
    queryKey: ['budgets', team],
    queryFn: () => dataOf(api.GET('/admin/v1/budgets', { params: { query: { team, limit: 5 } } })),
    refetchInterval: 60_000,
  });
  return (
    <Panel title="Budgets nearest their limit">
      <Loaded query={query}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty title="No budgets">A team or a key can have one.</Empty>
          ) : (
            <Stack gap={10}>
              {data.map((budget) => (
                <BudgetBar key={budget.kind + budget.id} budget={budget}>
                  <Link to={`/${budget.kind}s/${encodeURIComponent(budget.id)}`} style={{ minWidth: 0 }}>
                    <Clip>{budget.kind === 'key' ? `${budget.name} (key)` : budget.name}</Clip>
                  </Link>
                </BudgetBar>
              ))}
            </Stack>
          )
        }
      </Loaded>
    </Panel>
  );
}
