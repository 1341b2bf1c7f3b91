import { Injectable } from '@nestjs/common';
import { Catalog, type GuardrailConfig } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';
import { RequestGuardrails } from './request-guardrails';
import type { GuardrailContext } from './guardrail-scanner';

/** Finds guardrails by name. Names come only from the config and from stored keys and teams, never from a request. */
@Injectable()
export class Guardrails {
  constructor(private readonly catalog: Catalog) {}

  /**
   * Returns the named guardrails, or `undefined` for none. Throws a 503 if a stored key or team names one that is no
   * longer configured.
   */
  forRequest(names: readonly string[], context: GuardrailContext): RequestGuardrails | undefined {
    return names.length === 0
      ? undefined
      : new RequestGuardrails(
          [...new Set(names)].map((name) => this.find(name)),
          context,
        );
  }

  private find(name: string): GuardrailConfig {
    const guardrail = this.catalog.current.guardrails.get(name);
    if (guardrail !== undefined) return guardrail;
    const message = `The guardrail "${name}" applies to this key, and is not in the gateway's config.`;
    throw new GatewayError({ kind: 'gateway', status: 503, code: 'guardrail_unavailable', message, final: true });
  }
}
