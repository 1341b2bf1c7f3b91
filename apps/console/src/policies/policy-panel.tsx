import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { count } from '../format/numbers';
import { fullTime } from '../format/times';
import { DetailList } from '../components/details';
import { Tags } from '../components/indicators';
import { Panel } from '../components/panel';
import { BudgetBar } from './budget-bar';
import { budgetsOf, roundUsd, type Budget } from './budgets';
import { hasPart, type Account, type Kind } from './kinds';
import { LIMITS, limitsText } from './limits';

interface Props {
  readonly kind: Kind;
  readonly account: Account;
  readonly title?: string;
  /** A sentence about the other accounts whose policies also apply. */
  readonly note?: string | false | null;
}

export function PolicyPanel({ kind, account, title = 'Limits and budget', note }: Props): ReactNode {
  const { models, tools, guardrails = [] } = account;
  const budgets = budgetsOf(account);
  const limits = LIMITS.map(({ name, label }) => [label, account[name] != null && count(account[name])] as const);
  return (
    <Panel title={title}>
      <Stack gap={14}>
        {budgets.map((budget, i) => (
          <BudgetBar key={i} budget={budget} notes={notesOn(budget)} />
        ))}
        <DetailList
          of={{
            Budget: budgets.length === 0 && 'None',
            Models: hasPart(kind, 'models') && (models?.length ? <Tags names={models} /> : models ? 'None' : 'All'),
            [account.tools_only_limit ? 'Tools, if granted' : 'Tools']:
              tools != null && (tools.length > 0 ? <Tags names={tools} /> : 'None'),
            'Rate limits': hasPart(kind, 'limits') && limitsText(account) === '' && 'None',
            ...Object.fromEntries(limits),
            Guardrails: guardrails.length > 0 && <Tags names={guardrails} />,
          }}
        />
        {note && <p className="dim small wrap">{note}</p>}
      </Stack>
    </Panel>
  );
}

function notesOn({ is_default, increase, resets_at, spent_incomplete }: Budget): string[] {
  return [
    is_default && 'Default',
    increase && `Includes ${roundUsd(increase.usd)} more until ${fullTime(increase.expires_at)}`,
    resets_at && `Resets ${fullTime(resets_at)}`,
    spent_incomplete && 'The latest requests are not counted yet',
  ].filter((note) => typeof note === 'string');
}
