import type { GuardrailConfig, Side } from '@sluice/config';
import { GatewayError, invalidRequest, type GuardrailResult, type RequestRecord } from '@sluice/core';
import type { CheckFailure } from './outside/outside-check';

const OUTCOMES = { block: 'blocked', redact: 'redacted', record: 'recorded' } as const;

/** More kinds than this from one guardrail are not listed. */
const MAX_KINDS = 32;

/** Writes what guardrails found on one side of a request into its record, and makes their refusals. */
export class Findings {
  constructor(
    private readonly record: RequestRecord,
    private readonly on: Side,
  ) {}

  /** Throws if the action is to block. */
  found({ name }: GuardrailConfig, action: GuardrailConfig['action'], kinds: readonly string[]): void {
    for (const kind of kinds) this.note(name, OUTCOMES[action], kind);
    if (action !== 'block') return;
    const what = this.on === 'input' ? 'request' : 'answer';
    throw invalidRequest('guardrail_blocked', `The guardrail "${name}" blocked the ${what}: ${kinds.join(', ')}.`);
  }

  /** Throws unless the guardrail lets text through during an outage and this is one, or it only records. */
  failed(guardrail: { name: string; action: string; onFailure: string }, failure: CheckFailure): void {
    const { name, action, onFailure } = guardrail;
    const { message: cause, isOutage } = failure;
    this.note(name, 'failed', cause);
    if (onFailure === 'allow' && (isOutage || action === 'record')) return;
    const message = `The guardrail "${name}" could not check the ${this.on} (${cause}), and lets nothing through unchecked.`;
    throw new GatewayError({
      kind: 'gateway',
      status: 503,
      code: 'guardrail_unavailable',
      message,
      retryAfterMs: 1000,
    });
  }

  note(name: string, outcome: GuardrailResult['outcome'], kind?: string): void {
    const { record, on } = this;
    const results = record.details?.guardrails ?? [];
    let result = results.find((other) => other.name === name && other.on === on && other.outcome === outcome);
    if (result === undefined) {
      result = { name, on, outcome, found: Object.create(null) as Record<string, number> };
      record.note({ guardrails: [...results, result] });
    }
    const { found } = result;
    if (kind !== undefined && (kind in found || Object.keys(found).length < MAX_KINDS))
      found[kind] = (found[kind] ?? 0) + 1;
  }
}
