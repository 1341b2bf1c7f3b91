import type { GuardrailConfig, GuardrailStage } from '@sluice/catalog';
import { GatewayError, invalidRequest, type GuardrailResult, type RequestRecord } from '@sluice/core';
import type { ExternalGuardrailError } from './external/external-guardrail';

const OUTCOMES = { block: 'blocked', redact: 'redacted', record: 'recorded' } as const;

/** The most kinds of finding that are recorded for one guardrail. */
const MAX_KINDS = 32;

/** Records what guardrails found in a request's input or output, and throws the errors that block it. */
export class Findings {
  constructor(
    private readonly record: RequestRecord,
    private readonly on: GuardrailStage,
  ) {}

  /** Records a guardrail's findings. Throws if the action is to block. */
  found({ name }: GuardrailConfig, action: GuardrailConfig['action'], kinds: readonly string[]): void {
    for (const kind of kinds) this.note(name, OUTCOMES[action], kind);
    if (action !== 'block') return;
    const what = this.on === 'input' ? 'request' : 'answer';
    throw invalidRequest('guardrail_blocked', `The guardrail "${name}" blocked the ${what}: ${kinds.join(', ')}.`);
  }

  /**
   * Records that an external guardrail failed. Throws unless the guardrail is set to allow text on failure, and either
   * the failure is an outage or the guardrail only records.
   */
  failed(guardrail: { name: string; action: string; onFailure: string }, failure: ExternalGuardrailError): void {
    const { name, action, onFailure } = guardrail;
    const { message: cause, isOutage } = failure;
    this.note(name, 'failed', cause);
    if (onFailure === 'allow' && (isOutage || action === 'record')) return;
    const message = `The guardrail "${name}" could not check the ${this.on} (${cause}), and is set to block on failure.`;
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
