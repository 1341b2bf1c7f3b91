import type { Schemas } from '../api/client';
import type { Fields } from '../catalog/fields';
import { LABELS } from '../input/form-errors';
import { budgetText } from './budgets';
import { limitsText } from './limits';

type Budget = Schemas['BudgetView'];

/** Returns the values that forms can edit, by their labels, and without the spend, which changes by itself. */
export function editableFields(account: object): Fields {
  return Object.fromEntries(
    Object.entries(account).flatMap(([name, value]: [string, unknown]) =>
      Object.hasOwn(LABELS, name) && value !== null ? [[LABELS[name], describe(name, value)]] : [],
    ),
  ) as Fields;
}

function describe(name: string, value: unknown): unknown {
  if (name === 'budgets') return (value as Budget[]).map(describeBudget);
  if (name.endsWith('budget')) return describeBudget(value as Budget);
  return name.endsWith('_limits') ? limitsText(value as Schemas['RateView']) || null : value;
}

function describeBudget({ increase, model, ...budget }: Budget): string {
  const more = increase && `and $${increase.usd} more until ${increase.expires_at.slice(0, 10)}`;
  return [budgetText(budget), model && `for ${model}`, more].filter(Boolean).join(' ');
}
