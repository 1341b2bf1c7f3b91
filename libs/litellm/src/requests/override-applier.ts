import { Injectable } from '@nestjs/common';
import { Catalog, type ModelConfig } from '@sluice/catalog';
import { header, invalidRequest } from '@sluice/core';
import { ALLOW_FIELDS_HEADER, REPAIR_HISTORY_HEADER, type JsonObject } from '@sluice/dialects';
import type { Call } from '@sluice/inference';
import type { Route } from '@sluice/routing';
import { DeploymentIndex } from '../deployments/deployment-index';
import { fromFirstFallback, withClientFallbacks } from './client-fallbacks';
import { RequestOverrides } from './request-overrides';

/** The maximum number of attempts that a client can ask for, unless the model is configured with more. */
const MAX_ATTEMPTS = 6;

/** Applies the overrides in a request's LiteLLM fields and headers. No override can widen what the key may use. */
@Injectable()
export class OverrideApplier {
  constructor(
    private readonly deployments: DeploymentIndex,
    private readonly catalog: Catalog,
  ) {}

  apply(call: Call, fields: JsonObject | undefined, given: Route): Route {
    const { record, request: incoming, principal } = call;
    const overrides = new RequestOverrides(fields ?? {}, incoming.headers, this.deployments.section);
    record.tags = overrides.tags(record.tags);
    record.endUser = overrides.endUser ?? record.endUser;
    call.deadlines.attemptTimeoutMs = overrides.attemptTimeoutMs(record.stream);
    if (this.deployments.section.modifiesParams) incoming.headers[REPAIR_HISTORY_HEADER] = 'true';
    const allowed = fields?.allowed_openai_params;
    if (Array.isArray(allowed))
      incoming.headers[ALLOW_FIELDS_HEADER] = allowed.filter((name) => typeof name === 'string').join();
    const { retries } = overrides;
    if (fields === undefined && retries === undefined) return given;

    const context = { principal, model: record.model as string, endpoint: record.endpoint };
    const withFallbacks = withClientFallbacks(given, overrides, context);
    const route = overrides.flag('mock_testing_fallbacks') ? fromFirstFallback(withFallbacks, context) : withFallbacks;
    const { maxAttempts, guardrails, cache, fallbacks } = route.config;
    const { directives, ttl = Infinity } = overrides.cache();
    if (directives.length > 0)
      incoming.headers['cache-control'] = [header(incoming.headers, 'cache-control') ?? [], directives]
        .flat()
        .join(', ');
    const config: ModelConfig = {
      ...route.config,
      maxAttempts: Math.min(Math.floor(retries ?? maxAttempts - 1) + 1, Math.max(maxAttempts, MAX_ATTEMPTS)),
      fallbacks: fallbacks.slice(0, overrides.maxFallbacks),
      guardrails: [...new Set([...guardrails, ...this.knownGuardrails(overrides.guardrails)])],
      cache: cache && { ...cache, ttl: Math.min(cache.ttl, ttl) },
    };
    return { ...route, config };
  }

  /**
   * Returns the named guardrails that exist. Rejects an unknown name unless the config ignores it, because the client
   * would otherwise believe that the guardrail had passed.
   */
  private knownGuardrails(names: readonly string[]): string[] {
    const { guardrails } = this.catalog.current;
    const missing = names.find(
      (name) => !guardrails.has(name) && !this.deployments.section.ignoredGuardrails.includes(name),
    );
    if (missing !== undefined)
      throw invalidRequest('unknown_guardrail', `There is no guardrail "${missing.slice(0, 100)}".`, 'guardrails');
    return names.filter((name) => guardrails.has(name));
  }
}
