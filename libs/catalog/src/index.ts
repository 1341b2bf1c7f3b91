export { buildCatalog } from './build-catalog';
export { Catalog } from './catalog';
export { CatalogModule } from './catalog.module';
export type { GuardrailConfig, GuardrailOf, GuardrailStage } from './guardrails/guardrails';
export { GUARDRAIL_SECTIONS } from './guardrails/read-guardrails';
export { Configuration, openConfiguration } from './loading/configuration';
export { loadConfiguration, type LoadedConfiguration } from './loading/load-configuration';
export { takesSafetyField } from './models/read-provider-fields';
export { readPrice } from './models/read-price';
export { RulesSection } from './models/read-rules';
export { ProviderSection } from './providers/provider-section';
export type {
  CacheConfig,
  CatalogSnapshot,
  ModelConfig,
  ProviderConfig,
  Quota,
  SemanticConfig,
  Strategy,
  TargetConfig,
  Vendor,
} from './snapshot';
