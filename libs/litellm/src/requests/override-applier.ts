import { Injectable } from '@nestjs/common';
import { Catalog, type ModelConfig } from '@sluice/catalog';
import { header, invalidRequest } from '@sluice/core';
import type { JsonObject } from '@sluice/dialects';
import type { Call } from '@sluice/inference';
import type { Route } from '@sluice/routing';
import { DeploymentIndex } from '../deployments/deployment-index';
import { fromFirstFallback, withClientFallbacks } from './client-fallbacks';
import { RequestOverrides } from './request-overrides';

/** The most attempts that a client can ask for, unless the model has more. */
const MAX_ATTEMPTS = 6;

/** Does what a request's LiteLLM fields and headers ask. None of it can widen what the key may use. */
@Injectable()
export class OverrideApplier {
  constructor(
    private readonly deployments: DeploymentIndex,
    private readonly catalog: Catalog,
  ) {}

  steer(call: Call, fields: JsonObject | undefined, given: Route): Route {
    const { record, request: incoming, principal: caller } = call;
    const wishes = new RequestOverrides(fields ?? {}, incoming.headers, this.deployments.section);
    record.tags = wishes.tags(record.tags);
    record.endUser = wishes.endUser ?? record.endUser;
    call.deadlines.attemptTimeoutMs = wishes.patience(record.stream);
    const { retries } = wishes;
    if (fields === undefined && retries === undefined) return given;

    const asked = { caller, model: record.model as string, endpoint: record.endpoint };
    const named = withClientFallbacks(given, wishes, asked);
    const route = wishes.flag('mock_testing_fallbacks') ? fromFirstFallback(named, asked) : named;
    const { maxAttempts, guardrails, cache, fallbacks } = route.config;
    const { directives, ttl = Infinity } = wishes.cache();
    if (directives.length > 0)
      incoming.headers['cache-control'] = [header(incoming.headers, 'cache-control') ?? [], directives]
        .flat()
        .join(', ');
    const config: ModelConfig = {
      ...route.config,
      maxAttempts: Math.min(Math.floor(retries ?? maxAttempts - 1) + 1, Math.max(maxAttempts, MAX_ATTEMPTS)),
      fallbacks: fallbacks.slice(0, wishes.maxFallbacks),
      guardrails: [...new Set([...guardrails, ...this.known(wishes.guardrails)])],
      cache: cache && { ...cache, ttl: Math.min(cache.ttl, ttl) },
    };
    return { ...route, config };
  }

  /** A check that the client asked for and did not get would look like one that had passed. */
  private known(names: readonly string[]): string[] {
    const { guardrails } = this.catalog.current;
    const missing = names.find(
      (name) => !guardrails.has(name) && !this.deployments.section.ignoredGuardrails.includes(name),
    );
    if (missing !== undefined)
      throw invalidRequest('unknown_guardrail', `There is no guardrail "${missing.slice(0, 100)}".`, 'guardrails');
    return names.filter((name) => guardrails.has(name));
  }
}
