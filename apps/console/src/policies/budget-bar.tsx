import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { percent, usd } from '../format/numbers';
import { Bar } from '../components/indicators';
import { budgetText, usedShare, type Budget } from './budgets';

interface Props {
  readonly budget: Budget;
  /** The label. The default is the percentage spent. */
  readonly children?: ReactNode;
  /** Remarks that are shown under the bar, after the budget's model. */
  readonly notes?: readonly (string | false | null | undefined)[];
}

/** Shows how much of a budget is spent. */
export function BudgetBar({ budget, children, notes = [] }: Props): ReactNode {
  const { alerts, model } = budget;
  const used = usedShare(budget);
  const isNear = 100 * used >= (alerts.length === 0 ? 80 : Math.min(...alerts));
  const note = [model && `For ${model}`, ...notes].filter(Boolean).join(' · ');
  return (
    <div>
      <Group justify="space-between" wrap="nowrap" gap={12} mb={4}>
        {children ?? (
          <span className="dim small" data-minor>
            {percent(Math.max(used, 0), 1)}
          </span>
        )}
        <span style={{ flex: 'none' }}>
          {usd(budget.spent_usd)}
          <span className="dim small">{` of ${budgetText(budget)}`}</span>
        </span>
      </Group>
      <Bar share={used} tone={used >= 1 ? 'bad' : isNear ? 'warn' : undefined} />
      {note && (
        <p className="dim small wrap" style={{ marginTop: 2 }}>
          {note}
        </p>
      )}
    </div>
  );
}
