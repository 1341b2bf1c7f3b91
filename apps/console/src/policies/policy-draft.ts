import { useSetState } from '@mantine/hooks';
import { useState } from 'react';
import type { Schemas } from '../api/client';
import { toBudgetDraft, toBudgetInput, toExtraBudgetInput, type BudgetDraft } from './budget-draft';
import type { Account } from './kinds';
import { toLimitsDraft, toLimitsInput, type LimitsDraft } from './limits';

export interface PolicyDraft extends LimitsDraft {
  readonly allModels: boolean;
  readonly models: string[];
  readonly hasTools: boolean;
  readonly tools: string[];
  /** True if no admin set the saved list of tools. It is shown, and never saved. */
  readonly toolsOnlyLimit: boolean;
  readonly budget: BudgetDraft;
  readonly budgets: readonly BudgetDraft[];
  /** The default that applies while the account has no budget of its own. It is shown, and never saved. */
  readonly defaultBudget: Schemas['BudgetView'] | undefined;
  readonly guardrails: string[];
  readonly blocked: boolean;
}

type PolicyInput = Omit<Schemas['MemberChange'], 'metadata' | 'if_version'>;

interface PolicyForm<Own, Fields> {
  readonly draft: PolicyDraft & Own;
  readonly set: (changes: Partial<PolicyDraft> | Partial<Own>) => void;
  /** Returns the fields that were changed. Throws an error that names the field if one is invalid. */
  readonly changes: () => PolicyInput & Partial<Fields>;
}

/** Holds the draft of an account's form. `own` has the values that only this kind has, which `toFields` converts. */
export function usePolicyDraft<Own extends object, Fields extends object>(
  account: Account | undefined,
  own: Own,
  toFields: (draft: Own) => Fields,
): PolicyForm<Own, Fields> {
  const [initial] = useState({ ...toDraft(account), ...own });
  const [draft, set] = useSetState(initial);
  return {
    draft,
    set: set as PolicyForm<Own, Fields>['set'],
    changes: () => ({
      ...policyChanges(toInput(initial), toInput(draft)),
      ...changed(toFields(initial), toFields(draft)),
    }),
  };
}

/**
 * Returns the fields that differ. A form sends only those, so that it does not undo somebody else's concurrent change.
 */
export function changed<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof T]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}

function toDraft(account: Account | undefined): PolicyDraft {
  const defaultBudget = account?.budget?.is_default ? account.budget : undefined;
  return {
    ...toLimitsDraft(account),
    allModels: (account?.models ?? null) === null,
    models: account?.models ?? [],
    hasTools: (account?.tools ?? null) !== null,
    tools: account?.tools ?? [],
    toolsOnlyLimit: account?.tools_only_limit ?? false,
    budget: toBudgetDraft(defaultBudget ? null : account?.budget),
    budgets: account?.budgets.map((budget) => toBudgetDraft(budget)) ?? [],
    defaultBudget,
    guardrails: account?.guardrails ?? [],
    blocked: account?.blocked ?? false,
  };
}

function toInput(draft: PolicyDraft): PolicyInput {
  const { allModels, models, guardrails, blocked } = draft;
  return {
    ...toLimitsInput(draft),
    models: allModels ? null : models,
    tools: draft.hasTools ? draft.tools : null,
    budget: toBudgetInput(draft.budget),
    budgets: draft.budgets.map(toExtraBudgetInput),
    guardrails,
    blocked,
  };
}

/** The API merges the fields inside `budget`, so an unchanged one is left out, and a removed increase is sent as null. */
function policyChanges(before: PolicyInput, after: PolicyInput): PolicyInput {
  const changes = changed(before, after);
  if (!changes.budget || !before.budget) return changes;
  const { usd, period, increase = null } = changes.budget;
  return {
    ...changes,
    budget: { usd, period, ...changed({ increase: before.budget.increase ?? null }, { increase }) },
  };
}
