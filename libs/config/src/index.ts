export { MAX_LIMIT, ROLES, TEAM_NAME } from './access';
export type { JwtConfig, KeyConfig, KeySource, OidcConfig, Role, TeamConfig } from './access';
export { ConfigStore } from './config-store';
export { ConfigModule, openConfig } from './config.module';
export { readDotEnv } from './dot-env';
export { peekAt, variable } from './environment';
export { changesOf } from './config-reloader';
export { readTlsFiles, type TlsConfig } from './read-tls';
export { takesSafetyField } from './read-provider-fields';
export { trustedClaim, verifiedEmail } from './verified-claims';
export { ProviderSection } from './provider-section';
export { KeySection } from './read-accounts';
export { KeyFields, PolicyFields, TeamSection } from './accounts.dto';
export { toPolicy, toTeamConfig, type KeySettings, type PolicySettings, type TeamSettings } from './account-settings';
export { IsLabel, IsMoment, IsTeamFilter, NESTED, Satisfies, isRecord, mustBe } from './input-rules';
export { JwtSection } from './read-jwt';
export { readValkeyUrl, type ValkeyConfig } from './read-valkey';
export { readPostgresUrl, type PostgresAddress, type PostgresHost, type PostgresTls } from './postgres/read-url';
export { RulesSection } from './read-rules';
export { describeSection } from './section';
export type { ConfigOptions } from './load-config';
export { ConfigError, suggest } from './problems';
export { Settings, variableFor } from './settings';
export type {
  CacheConfig,
  SemanticConfig,
  ModelConfig,
  PostgresConfig,
  ProviderConfig,
  Quota,
  Snapshot,
  Strategy,
  TargetConfig,
  Vendor,
  WebhookConfig,
  Webhooks,
} from './snapshot';
export type { TracingConfig } from './read-tracing';
export { PII_KINDS, type GuardrailConfig, type GuardrailOf, type Side } from './guardrails';
export { GUARDRAIL_SECTIONS } from './read-guardrails';
export { loadConfig } from './load-config';
export { readTextFile, type Environment } from './environment';
export { withoutQuotation } from './config-file';
export type { ConfigSource, ListedDeployment, OtherFormat, Translated } from './other-format';
