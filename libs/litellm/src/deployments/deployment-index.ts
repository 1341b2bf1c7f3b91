import { Injectable } from '@nestjs/common';
import { Catalog, Configuration, type ModelConfig, type TargetConfig } from '@sluice/catalog';
import { ConfigStore } from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import { objectOf, textOf, type JsonObject } from '@sluice/dialects';
import { StoredCatalog } from '@sluice/stored-catalog';
import { guessMode } from '../guess-mode';
import { defaultId, described as describedRecord, slotsOf } from '../stored-models/records';
import { readLitellmSection, type LitellmSection } from './section';

/** One target of one model, as LiteLLM's routes, headers and metrics describe it. */
export interface IndexedDeployment {
  readonly id: string;
  readonly isStored: boolean;
  readonly model: ModelConfig;
  readonly target: TargetConfig;
  readonly pattern: ModelPattern;
  /** The provider's base URL without its query, which may hold a key. */
  readonly apiBase: string;
  readonly params: JsonObject & { readonly model: string };
  readonly info: JsonObject & { readonly litellm_provider: string; readonly mode: string };
}

/** Presents the catalog's targets as LiteLLM deployments. */
@Injectable()
export class DeploymentIndex {
  section!: LitellmSection;
  all: readonly IndexedDeployment[] = [];
  private byModel = new Map<string, readonly IndexedDeployment[]>();

  constructor(
    config: ConfigStore,
    catalog: Catalog,
    private readonly configuration: Configuration,
    private readonly stored: StoredCatalog,
  ) {
    catalog.snapshots.subscribe(({ models }) => this.load(models, readLitellmSection(config.current)));
  }

  /** Returns a model's deployments. `model` is the model's own name, and not an alias. */
  of(model: string): readonly IndexedDeployment[] {
    return this.byModel.get(model) ?? [];
  }

  /**
   * Returns the deployment that an attempt used. If several models share the target, the requested model is preferred,
   * then its nearest fallback.
   */
  find(asked: string | undefined, provider: string, model: string): IndexedDeployment | undefined {
    const fits = ({ target, pattern }: IndexedDeployment): boolean =>
      target.provider.name === provider && pattern.match(model) !== undefined;
    const own = this.of(asked ?? '');
    return own.find(fits) ?? own[0]?.model.fallbacks.flatMap((name) => this.of(name)).find(fits) ?? this.all.find(fits);
  }

  private load(models: readonly ModelConfig[], section: LitellmSection): void {
    this.section = section;
    const key = (...parts: unknown[]): string => JSON.stringify(parts);
    const described = new Map<string, JsonObject[]>();
    const declared = new Set(this.configuration.current.catalog.models.map(({ name }) => name));
    const storedEntries = this.stored
      .list('model')
      .filter(({ name }) => !declared.has(name))
      .flatMap((model) => slotsOf(model).map((slot) => describedRecord(model.name, slot)));
    for (const entry of [...storedEntries, ...this.section.deployments]) {
      const name = key(entry.model_name, entry.provider, entry.target);
      described.set(name, [...(described.get(name) ?? []), entry]);
    }
    const byId = new Map(this.section.deployments.map((entry) => [entry.id, entry]));
    const entryOf = ({ name, groups }: ModelConfig, { provider, model }: TargetConfig): JsonObject | undefined =>
      described.get(key(name, provider.name, model))?.shift() ??
      byId.get(name) ??
      // A model that was split from another has that model's name among its groups.
      this.section.deployments.find(
        (entry) => entry.provider === provider.name && groups.includes(textOf(entry.model_name)),
      );
    this.byModel = new Map(
      models.map((model) => [
        model.name,
        model.targets.map((target) => listing(model, target, entryOf(model, target) ?? {}, !declared.has(model.name))),
      ]),
    );
    this.all = [...this.byModel.values()].flat();
  }
}

function listing(model: ModelConfig, target: TargetConfig, entry: JsonObject, isStored: boolean): IndexedDeployment {
  const [params, info] = [objectOf(entry.params), objectOf(entry.info)];
  const { provider } = target;
  return {
    id: textOf(entry.id) || defaultId(model.name, provider.name, target.model),
    isStored,
    model,
    target,
    pattern: new ModelPattern(target.model),
    apiBase: provider.baseUrl.split('?')[0] as string,
    params: { ...params, model: textOf(params.model) || `${provider.type}/${target.model}` },
    info: {
      ...info,
      litellm_provider: textOf(info.litellm_provider) || provider.type,
      mode: textOf(info.mode) || guessMode(target.model),
    },
  };
}
