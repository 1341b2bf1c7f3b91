import { Injectable } from '@nestjs/common';
import { AccountDirectory } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import { Catalog, type ModelConfig, type TargetConfig } from '@sluice/catalog';
import { ModelPattern, notFound } from '@sluice/core';
import { Quotas } from '@sluice/limits';
import { Prices } from '@sluice/pricing';
import { Router } from '@sluice/routing';
import { StoredCatalog } from '@sluice/stored-catalog';
import { Entries } from '../catalog/entries';
import { pageByName } from '../paging';
import type { PageQuery } from '../paging.dto';
import { accountListsOf } from '../policies/account-lists';
import type { ModelPage, ModelView, TargetView } from './model.dto';

/** Shows the models that a principal may see. Only an admin sees definitions, and stored models that are not served. */
@Injectable()
export class ModelViews {
  constructor(
    private readonly catalog: Catalog,
    private readonly stored: StoredCatalog,
    private readonly entries: Entries,
    private readonly directory: AccountDirectory,
    private readonly router: Router,
    private readonly prices: Prices,
    private readonly quotas: Quotas,
  ) {}

  async list(principal: Principal, query: PageQuery): Promise<ModelPage> {
    const { data, next_cursor } = pageByName(await this.visibleTo(principal), query, ([name]) => name);
    return { data: data.map(([name, model]) => this.toModel(principal, name, model)), next_cursor };
  }

  async one(principal: Principal, name: string): Promise<ModelView> {
    const models = await this.visibleTo(principal);
    if (!models.has(name)) throw notFound('model', name);
    return this.toModel(principal, name, models.get(name));
  }

  /** Returns the models by name, with `undefined` for one that is not served. */
  private async visibleTo(principal: Principal): Promise<Map<string, ModelConfig | undefined>> {
    const isAdmin = principal.role === 'admin';
    if (isAdmin) await this.stored.refresh();
    const lists = await accountListsOf(principal, this.directory);
    const served = this.catalog.current.models.filter((model) =>
      lists.some((accounts) => accounts.every(({ policy }) => isGranted(model, policy.models))),
    );
    const byName = new Map(served.map((model) => [model.name, model]));
    if (!isAdmin) return byName;
    return new Map(this.entries.namesWith('model', served).map((name) => [name, byName.get(name)]));
  }

  private toModel(principal: Principal, name: string, model: ModelConfig | undefined): ModelView {
    const { aliases = [], strategy = 'ordered', fallbacks = [], targets = [] } = model ?? {};
    return {
      ...this.entries.view('model', name, principal.role === 'admin'),
      aliases: [...aliases],
      strategy,
      fallbacks: [...fallbacks],
      targets: targets.map((target) => this.toTarget(principal, target)),
    };
  }

  private toTarget({ confinedTo, confinedToUser }: Principal, config: TargetConfig): TargetView {
    const seesAllTraffic = (confinedTo ?? confinedToUser) === undefined;
    const { provider, model, weight } = config;
    const { breaker, inFlight, nonStreamingLatency, streamLatency } = this.router.status(config);
    const price = this.prices.of({ config, model }, Date.now());
    return {
      provider: provider.name,
      model,
      weight,
      price:
        price === undefined
          ? null
          : {
              input: price.input / 1e6,
              output: price.output === undefined ? null : price.output / 1e6,
              cache_read: price.cacheRead / 1e6,
              cache_write: price.cacheWrite / 1e6,
              version: price.version,
            },
      breaker,
      drained: this.router.isDrained(config),
      drained_models: this.drainedModelsOf(config),
      in_flight: seesAllTraffic ? inFlight : null,
      queued: seesAllTraffic ? this.quotas.queuedFor(this.router.idsOf(config)) : null,
      latency_ms: nonStreamingLatency === undefined ? null : Math.round(nonStreamingLatency),
      first_token_ms: streamLatency === undefined ? null : Math.round(streamLatency),
    };
  }

  private drainedModelsOf({ provider, model }: TargetConfig): string[] {
    if (!model.includes('*')) return [];
    const pattern = new ModelPattern(model);
    return this.catalog.current.drains.flatMap(({ provider: name, model: one }) =>
      name === provider.name && one !== undefined && !one.includes('*') && pattern.match(one) !== undefined ? one : [],
    );
  }
}

/** Returns true if any of the grants covers the model. Both a grant and a model's name may be a wildcard pattern. */
function isGranted({ name, aliases, groups }: ModelConfig, granted: readonly string[] | undefined): boolean {
  const covers = (pattern: string, text: string): boolean => new ModelPattern(pattern).match(text) !== undefined;
  return (
    granted?.some(
      (grant) => groups.includes(grant) || [name, ...aliases].some((own) => covers(grant, own) || covers(own, grant)),
    ) ?? true
  );
}
