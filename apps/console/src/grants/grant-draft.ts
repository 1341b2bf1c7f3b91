import type { Schemas } from '../api/client';
import { numberText, readNumber } from '../input/read-number';
import { BUDGET, LIMITS, limitRule, type Grant } from './limits';

type Limit = (typeof LIMITS)[number]['name'];

export interface GrantDraft extends Record<Limit, string> {
  readonly allModels: boolean;
  readonly models: string[];
  readonly usd: string;
  readonly period: Schemas['BudgetView']['period'];
  readonly guardrails: string[];
  readonly blocked: boolean;
}

type GrantInput = Pick<Schemas['TeamChange'], Limit | 'models' | 'budget' | 'guardrails' | 'blocked'>;

export function toDraft(grant: Grant | undefined): GrantDraft {
  return {
    ...(Object.fromEntries(LIMITS.map(({ name }) => [name, numberText(grant?.[name])])) as Record<Limit, string>),
    allModels: (grant?.models ?? null) === null,
    models: grant?.models ?? [],
    usd: numberText(grant?.budget?.usd),
    period: grant?.budget?.period ?? 'month',
    guardrails: grant?.guardrails ?? [],
    blocked: grant?.blocked ?? false,
  };
}

/** Throws an error that names the field if a number cannot be read. */
export function toInput(draft: GrantDraft): GrantInput {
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

/** Only these are sent, so that a form does not undo what somebody else changed while it was open. */
export function changed<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof T]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}
