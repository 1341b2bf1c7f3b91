import { performance } from 'node:perf_hooks';
import { Injectable } from '@nestjs/common';
import { Catalog, type ProviderConfig, type TargetConfig } from '@sluice/catalog';
import { GatewayError } from '@sluice/core';
import { AttemptLoop } from './attempt-loop';
import type { LearnedRule } from './learned-rules';
import type { AttemptFunction } from './lease';
import { ModelTable, identityOf, type Route, type Target } from './model-table';
import type { RequestScope, QuotaQueue } from './request-scope';
import { RouteChain } from './route-chain';
import { TargetHealth, TargetHealthSet, type TargetStatus } from './target-health';

const NO_FALLBACKS = { fallbacks: [], contextOverflowFallbacks: [], contentFilterFallbacks: [] };

/** Selects targets by their provider's name and the model that the provider is asked for. */
interface TargetFilter {
  readonly provider?: string;
  readonly model?: string;
}

/** Decides where a request goes. The router is given each attempt as a function, and knows no provider's protocol. */
@Injectable()
export class Router {
  private table = new ModelTable([]);

  constructor(private readonly catalog: Catalog) {
    catalog.snapshots.subscribe(
      ({ models, drains, unservedModels }) => (this.table = new ModelTable(models, this.table, drains, unservedModels)),
    );
  }

  find(model: string): Route | undefined {
    return this.table.find(model);
  }

  /** Throws if the name matches no model. */
  resolve(model: string): Route {
    const route = this.find(model);
    if (route !== undefined) return route;
    throw this.missing(model);
  }

  /** Returns the error for a name that matches no model: a 404, or a 503 if it is or may be a stored model. */
  missing(model: string): GatewayError {
    if (this.table.isUnserved(model)) return invalidModel(model);
    return this.catalog.current.isIncomplete ? catalogUnavailable(model) : unknownModel(model);
  }

  /** Returns a model and its ordinary fallbacks, in the order that they would be tried. */
  chain(route: Route): Route[] {
    const chain = new RouteChain(route);
    const routes = [route];
    while (chain.advance()) routes.push(chain.current);
    return routes;
  }

  /** Returns the targets of a model and of its ordinary fallbacks. */
  targetsOf(route: Route): Target[] {
    return this.chain(route).flatMap(({ targets }) => targets);
  }

  /** Returns a route that makes a single attempt at one of a model's targets. */
  only(route: Route, target: Target): Route {
    return { ...route, targets: [target], config: { ...route.config, ...NO_FALLBACKS, maxAttempts: 1 } };
  }

  /** Like `only`, but the target's drain, breaker and cooldown do not apply, and the attempt does not affect them. */
  isolated(route: Route, target: Target): Route {
    const health = new TargetHealth(target.config.provider.name, target.model);
    return this.only(route, { ...target, health, isDrained: false });
  }

  /** Returns a route to a provider for calls that name no model. Its failures affect no configured target. */
  direct(provider: ProviderConfig, name: string, guardrails: readonly string[], maxAttempts: number): Route {
    const unset = { price: undefined, pricedAs: undefined, rulesOf: undefined, quota: undefined, edits: undefined };
    const config = { provider, model: name, weight: 1, tier: 0, rules: {}, ...unset };
    const health = new TargetHealth(provider.name, name);
    const none = {
      aliases: [],
      unlisted: [],
      groups: [],
      cache: undefined,
      firstTokenTimeout: undefined,
      answerTimeout: undefined,
      ...NO_FALLBACKS,
    };
    return {
      config: { name, strategy: 'ordered', targets: [config], guardrails, maxAttempts, ...none },
      targets: [{ id: health.id, config, model: name, health }],
      captures: [],
      table: this.table,
    };
  }

  run<T>(route: Route, scope: RequestScope, attempt: AttemptFunction<T>, quotaQueue: QuotaQueue): Promise<T> {
    return new AttemptLoop(route, scope, attempt, quotaQueue).run();
  }

  targets(): TargetStatus[] {
    const now = performance.now();
    return [...this.table.health.values()].map((health) => health.status(now));
  }

  /** Returns a configured target's ids. A wildcard target has one for each model that has been requested. */
  idsOf(target: TargetConfig): string[] {
    return [...(this.table.health.get(identityOf(target))?.byModel.values() ?? [])].map(({ id }) => id);
  }

  isDrained(target: TargetConfig): boolean {
    return this.table.isDrained(target, target.model);
  }

  status(target: TargetConfig): TargetStatus {
    const health = this.table.health.get(identityOf(target)) ?? new TargetHealthSet(target.provider.name, target.model);
    return health.status(performance.now());
  }

  learnedRules(filter: TargetFilter): (LearnedRule & Required<TargetFilter>)[] {
    const now = Date.now();
    return this.select(filter).flatMap(
      ({ provider, model, health }) => health.learned?.current(now).map((rule) => ({ ...rule, provider, model })) ?? [],
    );
  }

  /** Returns the number of rules that were forgotten. */
  forgetLearnedRules(filter: TargetFilter): number {
    const { length } = this.learnedRules(filter);
    for (const { health } of this.select(filter)) health.learned = undefined;
    return length;
  }

  private select(filter: TargetFilter): (Required<TargetFilter> & { health: TargetHealth })[] {
    return [...this.table.health.values()]
      .flatMap(({ provider, byModel }) => [...byModel].map(([model, health]) => ({ provider, model, health })))
      .filter(({ provider, model }) => provider === (filter.provider ?? provider) && model === (filter.model ?? model));
  }
}

export function unknownModel(model: string): GatewayError {
  const message = `The model "${model}" does not exist. GET /v1/models lists those that do.`;
  return new GatewayError({ kind: 'request', status: 404, code: 'model_not_found', message, param: 'model' });
}

function catalogUnavailable(model: string): GatewayError {
  const message = `The model "${model}" is not in the config, and the gateway's database is unavailable. Try again shortly.`;
  return new GatewayError({ kind: 'gateway', status: 503, code: 'store_unavailable', message, retryAfterMs: 1000 });
}

function invalidModel(model: string): GatewayError {
  const message = `The stored model "${model}" has a problem, and is not served. The gateway's log has the cause.`;
  return new GatewayError({ kind: 'gateway', status: 503, code: 'model_unavailable', message });
}
