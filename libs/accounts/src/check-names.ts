import type { CatalogSnapshot } from '@sluice/catalog';
import { budgetsProblem, suggest, type PolicySettings } from '@sluice/config';
import { invalidRequest } from '@sluice/core';

type Names = readonly string[] | null | undefined;

/** Throws a 400 for an unknown guardrail, because a key that had one could not make any request. */
export function checkGuardrails({ guardrails }: CatalogSnapshot, given: Names): void {
  check('guardrails', 'guardrail', given, [...guardrails.keys()]);
}

export function checkRawProviders({ providers }: CatalogSnapshot, given: Names): void {
  check(
    'raw_providers',
    'provider with a raw route named',
    given,
    providers.flatMap(({ name, raw }) => (raw ? name : [])),
  );
}

export function checkProviders({ providers }: CatalogSnapshot, given: readonly string[]): void {
  if (given.length === 0) throw invalidRequest('invalid_value', '"providers" must name a provider.', 'providers');
  const known = providers.map(({ name }) => name);
  check('providers', 'provider', given, known);
}

export function checkBudgets(settings: PolicySettings, isProvider = false): void {
  const problem = budgetsProblem(settings, isProvider);
  if (problem !== undefined) throw invalidRequest('invalid_value', `"budgets" ${problem}.`, 'budgets');
}

function check(param: string, noun: string, given: Names, known: readonly string[]): void {
  const unknown = given?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw invalidRequest('invalid_value', `There is no ${noun} "${unknown}". ${suggest(unknown, known)}`, param);
}
