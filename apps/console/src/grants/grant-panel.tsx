import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { count } from '../format/numbers';
import { fullTime } from '../format/times';
import { Facts } from '../parts/facts';
import { Tags } from '../parts/marks';
import { Panel } from '../parts/panel';
import { BudgetBar } from './budget-bar';
import { LIMITS, limitsText, type Grant } from './limits';

/** `within` is the team whose own limits apply as well. */
export function GrantPanel({ grant, within }: { readonly grant: Grant; readonly within?: string | null }): ReactNode {
  const { budget, models, guardrails } = grant;
  const limits = LIMITS.map(({ name, label }) => [label, grant[name] !== null && count(grant[name])] as const);
  return (
    <Panel title="Limits and budget">
      <Stack gap={14}>
        {budget && <BudgetBar budget={budget} />}
        <Facts
          of={{
            Budget: budget === null && 'None',
            Resets: budget?.resets_at && fullTime(budget.resets_at),
            Models: models?.length ? <Tags names={models} /> : models ? 'None' : 'All',
            'Rate limits': limitsText(grant) === '' && 'None',
            ...Object.fromEntries(limits),
            Guardrails: guardrails.length > 0 && <Tags names={guardrails} />,
          }}
        />
        {within && <p className="dim small">The models, limits and budget of the team {within} apply as well.</p>}
      </Stack>
    </Panel>
  );
}
