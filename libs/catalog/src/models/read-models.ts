import {
  Field,
  MAX_LIMIT,
  boolean,
  checkNames,
  decimal,
  duration,
  integer,
  list,
  mapping,
  nameList,
  names,
  oneOf,
  readSection,
  suggest,
  text,
  type Path,
  type Raw,
  type RawMap,
  type Report,
  type Settings,
} from '@sluice/config';
import { ModelPattern } from '@sluice/core';
import type { GuardrailConfig } from '../guardrails/guardrails';
import { inheritGuardrails } from '../guardrails/inherit-guardrails';
import {
  STRATEGIES,
  type ModelConfig,
  type ProviderConfig,
  type Strategy,
  type TargetConfig,
  type Vendor,
} from '../snapshot';
import { cacheSwitch, readCache } from './read-cache';
import { readEdits } from './read-edits';
import { readPrice } from './read-price';
import { readProviderFields } from './read-provider-fields';
import { readRules } from './read-rules';

export class ModelSection {
  @Field(list, 'required') targets!: readonly Raw[];
  @Field(names) aliases: readonly string[] = [];
  @Field(names) unlisted: readonly string[] = [];
  @Field(names) groups: readonly string[] = [];
  @Field(oneOf(STRATEGIES)) strategy: Strategy | undefined;
  @Field(names) fallbacks: readonly string[] = [];
  @Field(names) contextOverflowFallbacks: readonly string[] = [];
  @Field(names) contentFilterFallbacks: readonly string[] = [];
  @Field(integer(1, 20)) maxAttempts: number | undefined;
  @Field(duration()) firstTokenTimeout: number | undefined;
  @Field(duration()) answerTimeout: number | undefined;
  @Field(nameList) guardrails: readonly string[] = [];
  @Field(cacheSwitch) cache: RawMap | boolean | undefined;
}

export class TargetSection {
  @Field(text, 'required') provider!: string;
  @Field(text) model: string | undefined;
  @Field(decimal(1_000_000)) weight: number | undefined;
  @Field(mapping) price: RawMap | undefined;
  @Field(text) pricedAs: string | undefined;
  @Field(mapping) rules: RawMap | undefined;
  @Field(mapping) quota: RawMap | undefined;
  @Field(integer(0, 1_000_000)) tier: number = 0;
  @Field(mapping) defaults: RawMap | undefined;
  @Field(names) drop: readonly string[] = [];
  @Field(mapping) extraBody: RawMap | undefined;
  @Field(mapping) safety: RawMap | undefined;
  @Field(boolean) forwardSafety: boolean = false;
}

const limit = integer(1, MAX_LIMIT);

class QuotaSection {
  @Field(limit) rpm: number | undefined;
  @Field(limit) tpm: number | undefined;
  @Field(limit) maxConcurrent: number | undefined;
}

export interface ModelContext {
  /** The providers by name, with `undefined` for an invalid one, whose problems have already been reported. */
  readonly providers: ReadonlyMap<string, ProviderConfig | undefined>;
  readonly vendors: ReadonlyMap<string, Vendor>;
  readonly settings: Settings;
  /** The guardrails by name, with `undefined` for an invalid one. */
  readonly guardrails: ReadonlyMap<string, GuardrailConfig | undefined>;
  readonly report: Report;
}

export function readModels(raw: RawMap, context: ModelContext): ModelConfig[] {
  const models = [...raw].flatMap(([name, section]) => readModel(name, section, context) ?? []);
  checkModelReferences(models, raw.keys(), context);
  return inheritGuardrails(models, context.settings.guardrails);
}

/** Checks the aliases of `models`, and the names by which they refer to each other. `names` includes invalid models. */
export function checkModelReferences(
  models: readonly ModelConfig[],
  names: Iterable<string>,
  context: ModelContext,
): void {
  const known = new Set(names);
  for (const { name, aliases } of models) {
    for (const [i, alias] of aliases.entries()) {
      const path = ['models', name, 'aliases', i];
      if (known.has(alias)) context.report(path, `"${alias}" already names a model`);
      if (starsIn(alias) !== starsIn(name)) context.report(path, `expected as many stars as "${name}" has`);
      known.add(alias);
    }
  }
  const wildcards = [...known].filter(starsIn).map((name) => new ModelPattern(name));
  const checkModel = (name: string, path: Path): void => {
    if (!known.has(name) && !wildcards.some((pattern) => pattern.match(name)))
      context.report(path, `unknown model "${name}". ${suggest(name, [...known])}`);
  };
  for (const model of models) {
    checkFallbacks(model, checkModel, context.report);
    if (model.cache?.semantic)
      checkModel(model.cache.semantic.model, ['models', model.name, 'cache', 'semantic', 'model']);
  }
  for (const guardrail of context.guardrails.values())
    if (guardrail?.type === 'moderation') checkModel(guardrail.model, ['guardrails', guardrail.name, 'model']);
}

export function readModel(name: string, raw: Raw, context: ModelContext): ModelConfig | undefined {
  const { report } = context;
  const path = ['models', name];
  if (!/^\P{Cc}{1,256}$/u.test(name)) report(path, 'expected a name of 1 to 256 printable characters');
  const section = readSection(ModelSection, raw, path, report);
  if (section === undefined) return undefined;
  if (section.targets.length === 0) report([...path, 'targets'], 'expected at least one target');

  let weighted = false;
  const targets = section.targets.flatMap((item, i) => {
    const at = [...path, 'targets', i];
    const target = readSection(TargetSection, item, at, report);
    weighted ||= target?.weight !== undefined;
    return (target && toTarget(target, name, at, context)) ?? [];
  });
  const strategy = section.strategy ?? (weighted ? 'weighted' : 'ordered');
  if (weighted && (strategy === 'ordered' || strategy === 'lowest-latency')) {
    report([...path, 'strategy'], `${strategy} takes no weights. Remove them, or use weighted or least-busy.`);
  }
  checkNames('guardrail', section.guardrails, [...context.guardrails.keys()], [...path, 'guardrails'], report);
  checkNames('name', section.unlisted, [name, ...section.aliases], [...path, 'unlisted'], report);
  const cache = readCache(section.cache, context.settings.cacheTtl, [...path, 'cache'], report);
  return {
    ...section,
    name,
    targets,
    strategy,
    cache,
    maxAttempts: section.maxAttempts ?? context.settings.maxAttempts,
  };
}

function toTarget(section: TargetSection, name: string, path: Path, context: ModelContext): TargetConfig | undefined {
  const { providers, report } = context;
  if (!providers.has(section.provider)) {
    const hint = suggest(section.provider, [...providers.keys()]);
    report([...path, 'provider'], `unknown provider "${section.provider}". ${hint}`);
  }
  const model = section.model ?? name;
  if (starsIn(model) > starsIn(name)) report([...path, 'model'], `has more stars than "${name}" can fill`);
  const price = section.price && readPrice(section.price, [...path, 'price'], report);
  const provider = providers.get(section.provider);
  if (section.price && !price?.extendsList && section.pricedAs)
    report([...path, 'priced_as'], 'cannot be used together with price');
  const quota = section.quota && readSection(QuotaSection, section.quota, [...path, 'quota'], report);
  if (quota && !Object.values(quota).some(Boolean)) report([...path, 'quota'], 'expected rpm, tpm or max_concurrent');
  const rules = readRules(section.rules, [...path, 'rules'], report);
  const edits = readEdits(section.defaults, section.drop, path, report);
  const platform = provider && context.vendors.get(provider.type)?.platform;
  const fields = readProviderFields(section, { platform, model }, path, report);
  const { weight = 1, pricedAs, tier } = section;
  return provider && { provider, model, weight, price, pricedAs, quota, tier, edits, ...fields, ...rules };
}

function checkFallbacks(model: ModelConfig, checkModel: (name: string, path: Path) => void, report: Report): void {
  const lists = {
    fallbacks: model.fallbacks,
    context_overflow_fallbacks: model.contextOverflowFallbacks,
    content_filter_fallbacks: model.contentFilterFallbacks,
  };
  for (const [key, fallbacks] of Object.entries(lists)) {
    for (const [i, name] of fallbacks.entries()) {
      const path = ['models', model.name, key, i];
      if (name === model.name || model.aliases.includes(name)) report(path, 'a model cannot fall back to itself');
      else if (starsIn(name) > starsIn(model.name)) report(path, `has more stars than "${model.name}" can fill`);
      else checkModel(name, path);
    }
  }
}

function starsIn(name: string): number {
  return new ModelPattern(name).stars;
}
