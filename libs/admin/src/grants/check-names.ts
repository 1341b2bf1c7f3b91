import type { CatalogSnapshot } from '@sluice/catalog';
import { suggest } from '@sluice/config';
import { invalidRequest } from '@sluice/core';

type Given = readonly string[] | null | undefined;

/** A key with a guardrail that does not exist could make no request. */
export function checkGuardrails({ guardrails }: CatalogSnapshot, given: Given): void {
  check('guardrails', 'guardrail', given, [...guardrails.keys()]);
}

export function checkRawProviders({ providers }: CatalogSnapshot, given: Given): void {
  check(
    'raw_providers',
    'provider with a raw route named',
    given,
    providers.flatMap(({ name, raw }) => (raw ? name : [])),
  );
}

function check(param: string, noun: string, given: Given, known: readonly string[]): void {
  const unknown = given?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw invalidRequest('invalid_value', `There is no ${noun} "${unknown}". ${suggest(unknown, known)}`, param);
}
