import type { Schemas } from '../api/client';
import { compact } from '../format/numbers';
import { numberText, readNumber, type NumberRule } from '../input/read-number';

export const LIMITS = [
  { name: 'rpm', label: 'Requests a minute', unit: 'rpm' },
  { name: 'tpm', label: 'Tokens a minute', unit: 'tpm' },
  { name: 'max_concurrent', label: 'Requests at once', unit: 'at once' },
  { name: 'rpd', label: 'Requests a day', unit: 'rpd' },
  { name: 'tpd', label: 'Tokens a day', unit: 'tpd' },
] as const;

type Limits = Partial<Schemas['RateView']>;

export type LimitsDraft = Record<keyof Limits, string>;

export function limitRule(label: string): NumberRule {
  return { label, kind: 'whole', min: 1, max: 1e12 };
}

export function limitsText(account: Limits): string {
  return LIMITS.flatMap(({ name, unit }) => (account[name] == null ? [] : `${compact(account[name])} ${unit}`)).join(
    ' · ',
  );
}

export function toLimitsDraft(limits: Limits | undefined): LimitsDraft {
  return Object.fromEntries(LIMITS.map(({ name }) => [name, numberText(limits?.[name])])) as LimitsDraft;
}

export function toLimitsInput(draft: LimitsDraft): Limits {
  return Object.fromEntries(LIMITS.map(({ name, label }) => [name, readNumber(draft[name], limitRule(label))]));
}
