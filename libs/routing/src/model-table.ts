import type { Drain, ModelConfig, TargetConfig } from '@sluice/catalog';
import { ModelPattern, PatternIndex } from '@sluice/core';
import { TargetHealthSet, type TargetHealth } from './target-health';

export interface Target {
  readonly id: string;
  readonly config: TargetConfig;
  /** The model to ask the provider for, with any wildcards filled in. */
  readonly model: string;
  readonly health: TargetHealth;
  /** True if the target takes no new requests. */
  readonly isDrained?: boolean;
}

/** The model and targets that a requested name resolves to. */
export interface Route {
  readonly config: ModelConfig;
  readonly targets: readonly Target[];
  /** The text that each `*` of a wildcard name matched. */
  readonly captures: readonly string[];
  /** Fallbacks are looked up here, so that a reload does not change a request that is under way. */
  readonly table: Pick<ModelTable, 'find'>;
}

interface Entry {
  readonly config: ModelConfig;
  readonly targets: readonly { config: TargetConfig; pattern: ModelPattern; health: TargetHealthSet }[];
}

/** The models of one config snapshot, by name. An exact name beats a wildcard, and a longer wildcard a shorter. */
export class ModelTable {
  /** Each target's health, by `identityOf`. Models that share a target share its health, as do successive tables. */
  readonly health = new Map<string, TargetHealthSet>();
  private readonly exact = new Map<string, Route>();
  private readonly wildcards = new PatternIndex<Entry | undefined>();
  private readonly unserved: readonly ModelPattern[];

  constructor(
    models: readonly ModelConfig[],
    previous?: ModelTable,
    private readonly drains: readonly Drain[] = [],
    unserved: readonly string[] = [],
  ) {
    this.unserved = unserved.map((name) => new ModelPattern(name));
    for (const pattern of this.unserved) if (pattern.stars > 0) this.wildcards.add(pattern, undefined);
    for (const config of models) {
      const targets = config.targets.map((target) => ({
        config: target,
        pattern: new ModelPattern(target.model),
        health: this.healthOf(target, previous),
      }));
      for (const name of [config.name, ...config.aliases]) {
        const pattern = new ModelPattern(name);
        if (pattern.stars > 0) this.wildcards.add(pattern, { config, targets });
        else this.exact.set(name, this.toRoute({ config, targets }, []));
      }
    }
  }

  find(name: string): Route | undefined {
    const route = this.exact.get(name);
    if (route !== undefined) return route;
    const found = this.unserved.some(({ text }) => text === name) ? undefined : this.wildcards.find(name);
    return found?.value && this.toRoute(found.value, found.captures);
  }

  isUnserved(name: string): boolean {
    return this.unserved.some((pattern) => pattern.match(name) !== undefined);
  }

  /** A wildcard target can be drained as a whole, or for one of the models that it covers. */
  isDrained(target: TargetConfig, model: string): boolean {
    return this.drains.some(
      (drain) => drain.provider === target.provider.name && [undefined, target.model, model].includes(drain.model),
    );
  }

  private toRoute({ config, targets }: Entry, captures: readonly string[]): Route {
    return {
      config,
      captures,
      table: this,
      targets: targets.map((target) => {
        const model = target.pattern.fill(captures);
        const health = target.health.of(model);
        const isDrained = this.drains.length > 0 && this.isDrained(target.config, model);
        return { id: health.id, config: target.config, model, health, isDrained };
      }),
    };
  }

  private healthOf(target: TargetConfig, previous: ModelTable | undefined): TargetHealthSet {
    const identity = identityOf(target);
    const health =
      this.health.get(identity) ??
      previous?.health.get(identity) ??
      new TargetHealthSet(target.provider.name, target.model);
    this.health.set(identity, health);
    return health;
  }
}

export function identityOf({ provider, model }: TargetConfig): string {
  return `${provider.fingerprint} ${model}`;
}
