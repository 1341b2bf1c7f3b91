export { MAX_LIMIT, ROLES, TEAM_NAME } from './access';
export type { JwtConfig, KeyConfig, KeySource, OidcConfig, Role, TeamConfig } from './access';
export { joinCertificates, readCertificates } from './certificates';
export { ConfigStore } from './config-store';
export { ConfigModule } from './config.module';
export { JwtSection } from './identity/read-jwt';
export { claimAtPath, trustedClaim, verifiedEmail } from './identity/verified-claims';
export { ConfigFile, withoutQuotation } from './input/config-file';
export { loadEnvironment, readDotEnv } from './input/dot-env';
export { variable, type Environment } from './input/environment';
export { changesOf, peekAt } from './input/file-changes';
export { configPath, type ConfigOptions } from './input/find-file';
export type { ConfigText, ListedDeployment, OtherFormat, TranslatedConfig } from './input/other-format';
export { readTextFile } from './input/text-file';
export { beginLoad, readConfig } from './load-config';
export type { NetworkContext } from './network-context';
export { proxyFor } from './proxy';
export { readTlsFiles, type TlsConfig } from './settings/read-tls';
export type { TracingConfig } from './settings/read-tracing';
export type { WebhookConfig, Webhooks } from './settings/read-webhooks';
export { Settings, variableFor } from './settings/settings';
export { keepStartupSettings } from './settings/startup-settings';
export type { Snapshot, StartupConfig } from './snapshot';
export { SnapshotStore } from './snapshot-store';
export type { PostgresConfig } from './stores/postgres/read-postgres';
export { readPostgresUrl, type PostgresAddress, type PostgresHost, type PostgresTls } from './stores/postgres/read-url';
export { readValkeyUrl, type ValkeyConfig } from './stores/read-valkey';
export * from './validation/kinds';
export {
  ConfigError,
  checkNames,
  formatPath,
  likelyMeant,
  suggest,
  type Path,
  type Report,
} from './validation/problems';
export { Field, describeSection, isMap, readSection, type Raw, type RawMap } from './validation/section';
export { typedValueOf } from './validation/typed-values';
export { limit } from './account-kinds';
export { Satisfies, IsLabel, IsTeamFilter, IsMoment, mustBe, NESTED, isRecord } from './input-rules';
export { TeamSection, KeyFields, PolicyFields } from './accounts.dto';
export { toPolicy, toTeamConfig, type PolicySettings, type TeamSettings, type KeySettings } from './account-settings';
export { KeySection } from './read-accounts';
