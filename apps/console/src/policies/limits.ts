import type { Schemas } from '../api/client';
import { compact } from '../format/numbers';
import type { NumberRule } from '../input/read-number';

/** A key or a team. Both have a policy: allowed models, limits, a budget and guardrails. */
export type Account = Schemas['KeyView'] | Schemas['TeamView'];

export const LIMITS = [
  { name: 'rpm', label: 'Requests a minute', unit: 'rpm' },
  { name: 'tpm', label: 'Tokens a minute', unit: 'tpm' },
  { name: 'max_concurrent', label: 'Requests at once', unit: 'at once' },
  { name: 'rpd', label: 'Requests a day', unit: 'rpd' },
  { name: 'tpd', label: 'Tokens a day', unit: 'tpd' },
] as const;

export const BUDGET: NumberRule = { label: 'Budget in dollars', kind: 'dollars', min: 0, max: 1e9 };

export function limitRule(label: string): NumberRule {
  return { label, kind: 'whole', min: 1, max: 1e12 };
}

export function limitsText(account: Account): string {
  return LIMITS.flatMap(({ name, unit }) => (account[name] === null ? [] : `${compact(account[name])} ${unit}`)).join(
    ' · ',
  );
}
