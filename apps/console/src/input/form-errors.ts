import { createContext, use } from 'react';
import { ApiError } from '../api/client';
import { FieldError } from './field-error';

/** The label that the forms give to each of the admin API's fields. */
export const LABELS: Readonly<Record<string, string>> = {
  name: 'Name',
  email: 'Email',
  id: 'End-user id',
  team: 'Team',
  teams: 'Teams',
  user: 'User',
  key_id: 'Key',
  customer: 'Customer',
  role: 'Role in the admin API',
  expires_at: 'Expires',
  model: 'Model',
  models: 'Models',
  tools: 'Tools',
  providers: 'Providers',
  guardrails: 'Guardrails',
  blocked: 'Block all its requests',
  shared: 'All teams share one budget',
  budget: 'Budget in dollars',
  budgets: 'Further budgets',
  rpm: 'Requests a minute',
  tpm: 'Tokens a minute',
  rpd: 'Requests a day',
  tpd: 'Tokens a day',
  max_concurrent: 'Requests at once',
  weight: 'Weight in queues',
  history_days: 'Days of Responses history',
  log_content: 'Store prompts and responses',
  user_budget: "Each user's budget",
  user_limits: "Each user's limits",
  member_budget: "Each member's budget",
  member_limits: "Each member's limits",
  customer_budget: "Each customer's budget",
  customer_limits: "Each customer's limits",
  member_max_keys: 'Keys at once',
  member_max_key_days: 'Longest lifetime in days',
  usd: 'Amount in dollars',
  time: 'Counts on',
  from: 'First day',
  to: 'Last day',
  reason: 'Reason',
};

const TAKEN: Readonly<Record<string, string>> = {
  team_exists: 'name',
  tag_exists: 'name',
  provider_exists: 'name',
  user_exists: 'email',
  customer_exists: 'id',
};

/** Turns an API error about a field into one in the form's words. Any other error is returned as it is. */
export function inFormWords(error: Error | null): Error | null {
  if (!(error instanceof ApiError)) return error;
  const [name = ''] = (error.param ?? TAKEN[error.code ?? ''] ?? '').split('.');
  const label = Object.hasOwn(LABELS, name) ? LABELS[name] : undefined;
  if (label === undefined) return error;
  const problem = error.message
    .replace(new RegExp(`^"${name}(?:\\.[\\w.]+)?" `), 'This ')
    .replace(new RegExp(`(?<=(?:set|loosen|tighten|key's) )"${name}(?:\\.[\\w.]+)?"`, 'g'), 'this')
    .replace(/, or null\b[^.]*/, '')
    .replace('A team_admin', 'A team admin');
  return new FieldError(label, problem);
}

/** The error of the form that a field is in. */
export const FormError = createContext<Error | null>(null);

/** Returns what the form's error says about the field with this label and value, if anything. */
export function useFieldError(label: unknown, value?: string): string | undefined {
  const error = use(FormError);
  if (!(error instanceof FieldError) || typeof label !== 'string') return undefined;
  const isMeant = label.replace(' (UTC)', '') === error.label && (error.value ?? value?.trim()) === value?.trim();
  return isMeant ? error.problem.replace(/^./, (first) => first.toUpperCase()) : undefined;
}

/** Unfolds each section of a dialog that has an invalid field, and moves the focus to the first such field. */
export function showInvalidFields(): void {
  const fields = document.querySelectorAll<HTMLElement>('[role=dialog] [aria-invalid=true]');
  for (const field of fields) field.closest('details')?.setAttribute('open', '');
  fields[0]?.focus({ preventScroll: true });
  fields[0]?.scrollIntoView({ block: 'center' });
}
