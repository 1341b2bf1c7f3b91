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
export { ModelSection } from './models/read-models';
export { signsWithCloudSdk } from './providers/cloud-identity';
export { ProviderSection, keysOfVendor } from './providers/provider-section';
export { describeProblems, newProblems } from './stored/entry-problems';
export { StoredAccess } from './stored/stored-access';
export * from './stored/stored-entry';
export type {
  CacheConfig,
  CatalogSnapshot,
  Drain,
  ModelConfig,
  ProviderConfig,
  Quota,
  SemanticConfig,
  Strategy,
  TargetConfig,
  Vendor,
} from './snapshot';
export type { McpServerConfig } from './mcp/mcp-server';
export { McpServerSection } from './mcp/read-mcp-server';
