import type { BudgetView } from '@sluice/admin';
import { InvalidArgumentError } from 'commander';
import { NONE, type Amount, type OrNone } from './flag-values';

export interface AccountFlags {
  readonly budget?: OrNone<Amount>;
  readonly budgets?: OrNone<Amount[]>;
  readonly alerts?: number[];
  readonly increase?: OrNone<Amount>;
  readonly until?: string;
  readonly [flag: string]: unknown;
}

/** The fields of an account's view that a change to its budgets builds on. */
export interface CurrentBudgets {
  readonly budget?: BudgetView | null;
  readonly budgets?: readonly BudgetView[];
}

interface Budget extends Amount {
  alerts?: number[];
  increase?: { readonly usd: number; readonly expires_at: string } | null;
}

export function toSnakeCase(flags: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(flags).map(([flag, value]) => [flag.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`), value]),
  );
}

/** Builds the body that creates or changes an account, which the admin API validates. */
export function toBody(flags: AccountFlags, current: CurrentBudgets = {}): object {
  const { budget, budgets, alerts, increase, until, ...plain } = flags;
  if (alerts !== undefined && typeof budget !== 'object') throw new InvalidArgumentError('--alerts needs --budget');
  if ((typeof increase === 'object') !== (until !== undefined))
    throw new InvalidArgumentError('--increase with an amount and --until need each other');
  const fields = Object.entries(toSnakeCase(plain)).map(([name, value]): [string, unknown] => {
    if (name.endsWith('models')) return [name, value === 'all' ? null : value === NONE ? [] : value];
    if (name === 'tools') return [name, value === 'inherit' ? null : value === NONE ? [] : value];
    if (value === NONE) return [name, null];
    const before = (current as Record<string, BudgetView | null>)[name];
    return [name, name.endsWith('_budget') ? keeping(before, value as Amount) : value];
  });
  return { ...Object.fromEntries(fields), ...budgetFields(flags, current) };
}

/** The API takes whole budgets, so a change to an increase sends its budget as it is now, unless a flag replaces it. */
function budgetFields(
  { budget, budgets, alerts, increase, until = '' }: AccountFlags,
  current: CurrentBudgets,
): object {
  const { budget: mainNow, budgets: othersNow = [] } = current;
  const ownNow = mainNow?.is_default ? undefined : mainNow;
  const main: Budget | null | undefined =
    budget === NONE ? null : budget ? { ...budget, alerts } : ownNow ? keeping(ownNow, ownNow) : undefined;
  const others = (budgets === NONE ? [] : (budgets ?? othersNow)).map((given) =>
    keeping(
      othersNow.find((before) => isSame(before, given)),
      given,
    ),
  );
  const all = main ? [main, ...others] : others;
  let changed: Budget[] = [];
  if (increase === NONE) changed = all;
  else if (increase !== undefined) {
    const found = increase.period === undefined ? main : all.find((candidate) => isSame(candidate, increase));
    if (!found) throw new InvalidArgumentError(nothingToIncrease(increase, mainNow));
    changed = [found];
  }
  for (const one of changed)
    one.increase = typeof increase === 'object' ? { usd: increase.usd, expires_at: until } : null;
  return {
    budget: budget !== undefined || changed.includes(main as Budget) ? main : undefined,
    budgets: budgets !== undefined || others.some((one) => changed.includes(one)) ? others : undefined,
  };
}

/** Returns a budget with a new amount, and with the alerts and the increase that it had before. */
function keeping(before: Budget | null | undefined, { usd, period, model }: Amount): Budget {
  return { usd, period, model, alerts: before?.alerts, increase: before?.increase };
}

function isSame(a: Amount, b: Amount): boolean {
  return a.period === b.period && a.model === b.model;
}

function nothingToIncrease({ period }: Amount, main: BudgetView | null | undefined): string {
  if (main?.is_default && (period ?? main.period) === main.period)
    return `--increase needs a budget of the account's own, and this one has a default. Add --budget ${main.usd}/${main.period}, which replaces the default.`;
  return '--increase found no such budget. Give one with --budget or --budgets, or name one as in 5/day or 5/day:MODEL.';
}
