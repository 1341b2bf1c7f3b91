import type { Schemas } from '../api/client';
import { FieldError } from '../input/field-error';
import { checkDay } from '../input/read-day';
import { numberText, readNumber, type NumberRule } from '../input/read-number';

export const AMOUNT: NumberRule = { label: 'Budget in dollars', kind: 'dollars', min: 0, max: 1e9 };
export const INCREASE: NumberRule = { ...AMOUNT, label: 'Increase in dollars' };

type Saved = Schemas['DefaultBudgetView'] & { readonly model?: string };

export interface BudgetDraft {
  readonly usd: string;
  readonly period: Saved['period'];
  readonly model: string;
  readonly increase: { readonly usd: string; readonly ends: string } | null;
  /** The saved budget, which has what the form does not show: the alerts, and the time of day when the increase ends. */
  readonly saved?: Saved;
}

export function toBudgetDraft(saved?: Saved | null): BudgetDraft {
  const increase = saved?.increase;
  return {
    usd: numberText(saved?.usd),
    period: saved?.period ?? 'month',
    model: saved?.model ?? '',
    increase: increase ? { usd: numberText(increase.usd), ends: increase.expires_at.slice(0, 10) } : null,
    saved: saved ?? undefined,
  };
}

/** Returns the whole budget, or null if its amount is blank. Throws an error that names the field if one is invalid. */
export function toBudgetInput(draft: BudgetDraft): Schemas['BudgetInput'] | null {
  const usd = readNumber(draft.usd, AMOUNT);
  const increase = toIncrease(draft);
  if (usd !== null) return { usd, period: draft.period, alerts: draft.saved?.alerts, increase };
  if (increase !== undefined)
    throw new FieldError(AMOUNT.label, 'enter the amount that the increase is added to, or remove the increase.', '');
  return null;
}

export function toExtraBudgetInput(draft: BudgetDraft, index: number): Schemas['ExtraBudgetInput'] {
  const budget = toBudgetInput(draft);
  if (budget === null) throw new FieldError(`Budget ${index + 2}`, 'enter an amount, or remove the budget.');
  return { ...budget, model: draft.model.trim() || undefined };
}

function toIncrease({ increase, saved }: BudgetDraft): Schemas['BudgetIncrease'] | undefined {
  if (increase === null) return undefined;
  const [usd, { ends }] = [readNumber(increase.usd, INCREASE), increase];
  if (usd === null && ends === '') return undefined;
  checkDay('Increase ends', ends);
  if (usd === null || ends === '') {
    const label = usd === null ? INCREASE.label : 'Increase ends';
    throw new FieldError(label, 'a temporary increase needs both an amount and the day when it ends.', '');
  }
  const savedEnd = saved?.increase?.expires_at;
  if (savedEnd?.startsWith(ends)) return { usd, expires_at: savedEnd };
  if (Date.parse(ends) <= Date.now())
    throw new FieldError('Increase ends', `${ends} has already begun in UTC. Choose a later day.`, ends);
  return { usd, expires_at: ends };
}
