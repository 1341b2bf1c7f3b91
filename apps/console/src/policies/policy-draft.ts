import type { Schemas } from '../api/client';
import { numberText, readNumber } from '../input/read-number';
import { BUDGET, LIMITS, limitRule, type Account } from './limits';

type Limit = (typeof LIMITS)[number]['name'];

export interface PolicyDraft extends Record<Limit, string> {
  readonly allModels: boolean;
  readonly models: string[];
  readonly usd: string;
  readonly period: Schemas['BudgetView']['period'];
  readonly guardrails: string[];
  readonly blocked: boolean;
}

type PolicyInput = Pick<Schemas['TeamChange'], Limit | 'models' | 'budget' | 'guardrails' | 'blocked'>;

export function toDraft(account: Account | undefined): PolicyDraft {
  return {
    ...(Object.fromEntries(LIMITS.map(({ name }) => [name, numberText(account?.[name])])) as Record<Limit, string>),
    allModels: (account?.models ?? null) === null,
    models: account?.models ?? [],
    usd: numberText(account?.budget?.usd),
    period: account?.budget?.period ?? 'month',
    guardrails: account?.guardrails ?? [],
    blocked: account?.blocked ?? false,
  };
}

/** Converts a form's draft to the API's fields. Throws an error that names the field if a number is invalid. */
export function toInput(draft: PolicyDraft): PolicyInput {
  const { allModels, models, period, guardrails, blocked } = draft;
  const usd = readNumber(draft.usd, BUDGET);
  return {
    ...Object.fromEntries(LIMITS.map(({ name, label }) => [name, readNumber(draft[name], limitRule(label))])),
    models: allModels ? null : models,
    budget: usd === null ? null : { usd, period },
    guardrails,
    blocked,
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
