import { isDeepStrictEqual } from 'node:util';
import type { Inheritable, Settings } from '../accounts/facts';
import { compact } from '../stored-json';

const FIELDS = ['budget', 'budgets', 'rpm', 'tpm', 'max_concurrent'] as const;

/** Returns the fields that a reusable budget can supply. A temporary increase always belongs to the account. */
export function inheritable(settings: Settings): Inheritable {
  const { budget, rpm, tpm, max_concurrent } = settings;
  const budgets = settings.budgets?.filter(({ model }) => model);
  const values = { budget: budget && { ...budget, increase: undefined }, rpm, tpm, max_concurrent };
  return compact({ ...values, budgets: budgets?.length ? budgets : undefined });
}

/**
 * Gives an account the values of its reusable budget, which is `{}` if it has none. As in LiteLLM, a value that is set
 * on the account itself takes precedence. The values are copied, so that a request never has to look the budget up.
 */
export function inherit<T extends Settings>(settings: T, from: Settings): T {
  const [current, offered] = [inheritable(settings), inheritable(from)];
  const ofPeriods = settings.budgets?.filter(({ model }) => !model) ?? [];
  const isOwn = (name: keyof Inheritable): boolean =>
    current[name] === undefined
      ? name === 'budget' && ofPeriods.some(({ period }) => period === offered.budget?.period)
      : !isDeepStrictEqual(current[name], settings.litellm?.inherited?.[name]);
  const taken: Inheritable = Object.fromEntries(FIELDS.flatMap((name) => (isOwn(name) ? [] : [[name, offered[name]]])));
  const { budget, budgets = [], ...limits } = { ...current, ...taken };
  const allBudgets = [...ofPeriods, ...budgets];
  const litellm = { ...settings.litellm, inherited: Object.values(taken).some(Boolean) ? taken : undefined };
  return compact({
    ...settings,
    ...limits,
    budget: budget && { ...budget, increase: settings.budget?.increase },
    budgets: allBudgets.length === 0 ? undefined : allBudgets,
    litellm,
  });
}
