import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { count } from '../format/numbers';
import { fullTime } from '../format/times';
import { DetailList } from '../components/details';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';
import { BudgetBar } from './budget-bar';
import { LIMITS, limitsText, type Account } from './limits';

/** Shows an account's policy. `parentTeam` names the team whose policy also applies. */
export function PolicyPanel({
  account,
  parentTeam,
}: {
  readonly account: Account;
  readonly parentTeam?: string | null;
}): ReactNode {
  const { budget, models, guardrails } = account;
  const limits = LIMITS.map(({ name, label }) => [label, account[name] !== null && count(account[name])] as const);
  return (
    <Panel title="Limits and budget">
      <Stack gap={14}>
        {budget && <BudgetBar budget={budget} />}
        <DetailList
          of={{
            Budget: budget === null && 'None',
            Resets: budget?.resets_at && fullTime(budget.resets_at),
            Models: models?.length ? <Tags names={models} /> : models ? 'None' : 'All',
            'Rate limits': limitsText(account) === '' && 'None',
            ...Object.fromEntries(limits),
            Guardrails: guardrails.length > 0 && <Tags names={guardrails} />,
          }}
        />
        {parentTeam && (
          <p className="dim small">The models, limits and budget of the team {parentTeam} apply as well.</p>
        )}
      </Stack>
    </Panel>
  );
}
