import { Injectable } from '@nestjs/common';
import type { Principal } from '@sluice/auth';
import { Catalog, type ModelConfig } from '@sluice/catalog';
import { ModelPattern } from '@sluice/core';
import { checkModelName } from '@sluice/dialects';
import { ModelDiscovery, destinationOf } from '@sluice/providers';
import { Router, unknownModel, type Route } from '@sluice/routing';
import { checkPermission, mayUse } from '../../admission/permission';
import { capabilitiesOf, type Capabilities } from './model-capabilities';

export interface ModelInfo extends Capabilities {
  readonly id: string;
  readonly object: 'model';
  readonly created: number;
  readonly owned_by: string;
}

/** Lists the model names that clients can use. Wildcards are expanded from their providers' own model lists. */
@Injectable()
export class ModelList {
  private readonly created = Math.floor(Date.now() / 1000);

  constructor(
    private readonly catalog: Catalog,
    private readonly router: Router,
    private readonly providerModels: ModelDiscovery,
  ) {}

  async all(principal: Principal): Promise<ModelInfo[]> {
    const lists = await Promise.all(this.catalog.current.models.map((model) => this.namesOf(model)));
    // A name that two entries offer belongs to the one that requests would reach.
    return [...new Set(lists.flat())].flatMap((id) => {
      const route = this.router.find(id);
      return route === undefined || !mayUse(principal, id, route) ? [] : this.describe(id, route);
    });
  }

  /** A name that matches a wildcard counts as existing, unless every provider has a model list and none includes it. */
  async one(id: string, principal: Principal): Promise<ModelInfo> {
    checkPermission(principal, { model: checkModelName(id) }, this.router.find(id));
    const route = this.router.resolve(id);
    const offered = await Promise.all(
      route.targets.map(async ({ config, model }) => {
        const listed = config.model.includes('*') ? await this.providerModels.models(config.provider) : undefined;
        return listed?.includes(model) ?? true;
      }),
    );
    if (!offered.includes(true)) throw unknownModel(id);
    return this.describe(id, route);
  }

  private async namesOf(model: ModelConfig): Promise<string[]> {
    const names = [model.name, ...model.aliases]
      .filter((name) => !model.unlisted.includes(name))
      .map((name) => new ModelPattern(name));
    const { stars } = new ModelPattern(model.name);
    if (stars === 0 || names.length === 0) return names.map(({ text }) => text);
    const lists = model.targets.map(async (target) => {
      const pattern = new ModelPattern(target.model);
      const ids = pattern.stars === stars ? await this.providerModels.models(target.provider) : undefined;
      return (ids ?? []).flatMap((id) => {
        const captures = pattern.match(id);
        return captures === undefined ? [] : names.map((name) => name.fill(captures));
      });
    });
    return (await Promise.all(lists)).flat();
  }

  private describe(id: string, { config, targets }: Route): ModelInfo {
    const capabilities = capabilitiesOf(targets.map((target) => destinationOf(target).rules));
    return {
      id,
      object: 'model',
      created: this.created,
      owned_by: config.targets[0]?.provider.name ?? 'sluice',
      ...capabilities,
    };
  }
}
