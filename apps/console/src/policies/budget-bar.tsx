import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import { percent, usd } from '../format/numbers';
import { Bar } from '../components/indicators';

export const PERIODS = { day: 'a day', week: 'a week', month: 'a month', total: 'in all' } as const;

/** Shows how much of a budget is spent. `children` is the label, and the default label is the percentage spent. */
export function BudgetBar({
  budget,
  children,
}: {
  readonly budget: Schemas['BudgetView'] | null;
  readonly children?: ReactNode;
}): ReactNode {
  if (budget === null) return <span className="dim">No budget</span>;
  const { usd: limit, spent_usd: spent, period, alerts } = budget;
  const used = limit === 0 ? 1 : spent / limit;
  const isNear = 100 * used >= (alerts.length === 0 ? 80 : Math.min(...alerts));
  return (
    <div>
      <Group justify="space-between" wrap="nowrap" gap={12} mb={4}>
        {children ?? (
          <span className="dim small" data-minor>
            {percent(used, 1)}
          </span>
        )}
        <span style={{ flex: 'none' }}>
          {usd(spent)}
          <span className="dim small">{` of ${usd(limit).replace(/\.00$/, '')} ${PERIODS[period]}`}</span>
        </span>
      </Group>
      <Bar share={used} tone={used >= 1 ? 'bad' : isNear ? 'warn' : undefined} />
    </div>
  );
}
