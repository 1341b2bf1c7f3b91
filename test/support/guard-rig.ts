import { RE2JS } from 're2js';
import type { GuardrailConfig } from '@sluice/catalog';
import { RequestRecord } from '@sluice/core';
import { runJobHere } from '@sluice/dialects';
import { RequestGuardrails } from '@sluice/guardrails';

const common = { action: 'redact', sides: ['input', 'output'], fingerprint: '' } as const;

export const PII: GuardrailConfig = { ...common, name: 'pii', type: 'pii', kinds: ['email', 'phone', 'card', 'iban'] };
export const SECRETS: GuardrailConfig = { ...common, name: 'secrets', type: 'secrets' };

export const pattern = (source: string, replacement = '[X]', window = 16): GuardrailConfig => ({
  ...common,
  name: 'pattern',
  type: 'pattern',
  patterns: [RE2JS.compile(source)],
  replacement,
  window,
});

/** The built-in guardrails, run without a gateway. */
export function guardOf(guardrails = [PII, SECRETS], record = new RequestRecord('chat', undefined)) {
  const moderate = () => Promise.reject(new Error('There is no model to ask.'));
  const nothing = () => undefined;
  return new RequestGuardrails(guardrails, {
    record,
    moderate,
    aborted: nothing,
    wait: (work) => work,
    runJob: runJobHere,
    takeMemory: nothing,
    dropMemory: nothing,
  });
}

export const redact = (text: string, guardrails?: GuardrailConfig[]) =>
  guardOf(guardrails).output!.redactor().push(text, true);
