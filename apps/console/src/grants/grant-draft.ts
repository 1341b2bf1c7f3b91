import type { Schemas } from '../api/client';
import { LIMITS, type Grant } from './limits';

/** A number field is blank, or holds text while what is typed is not yet a plain number. */
type Typed = number | string;
type Limit = (typeof LIMITS)[number]['name'];

export interface GrantDraft extends Record<Limit, Typed> {
  readonly allModels: boolean;
  readonly models: string[];
  readonly usd: Typed;
  readonly period: Schemas['BudgetView']['period'];
  readonly guardrails: string[];
  readonly blocked: boolean;
}

type GrantInput = Pick<Schemas['TeamChange'], Limit | 'models' | 'budget' | 'guardrails' | 'blocked'>;

export function toDraft(grant: Grant | undefined): GrantDraft {
  return {
    ...(Object.fromEntries(LIMITS.map(({ name }) => [name, toTyped(grant?.[name])])) as Record<Limit, Typed>),
    allModels: (grant?.models ?? null) === null,
    models: grant?.models ?? [],
    usd: toTyped(grant?.budget?.usd),
    period: grant?.budget?.period ?? 'month',
    guardrails: grant?.guardrails ?? [],
    blocked: grant?.blocked ?? false,
  };
}

export function toInput(draft: GrantDraft): GrantInput {
  const { allModels, models, usd, period, guardrails, blocked } = draft;
  return {
    ...Object.fromEntries(LIMITS.map(({ name }) => [name, toNumber(draft[name])])),
    models: allModels ? null : models,
    budget: usd === '' ? null : { usd: Number(usd), period },
    guardrails,
    blocked,
  };
}

export function toTyped(value: number | null | undefined): Typed {
  return value ?? '';
}

export function toNumber(typed: Typed): number | null {
  return typed === '' ? null : Number(typed);
}

/** Only these are sent, so that a form does not undo what somebody else changed while it was open. */
export function changed<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof T]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}
