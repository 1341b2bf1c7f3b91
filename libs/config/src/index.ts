export { MAX_LIMIT, RATE_NAMES, ROLES, SESSION_ROLES, TAG_NAME, TEAM_NAME } from './identity/access';
export type { AccountDefaults, NamedAccountConfig, NamedKind, OrganizationConfig } from './identity/access';
export type { JwtConfig, KeyConfig, KeySource, OidcConfig, Role, SessionRole, TeamConfig } from './identity/access';
export { joinCertificates, readCertificates } from './network/certificates';
export { ConfigStore } from './config-store';
export { ConfigModule } from './config.module';
export { JwtSection } from './identity/read-jwt';
export type { GroupRole } from './identity/access';
export { groupRoles, isImpliedGroup, teamsOfGroups } from './identity/groups';
export { claimAtPath, isEmail, ownedDomain, ownedEmail, trustedClaim, verifiedEmail } from './identity/verified-claims';
export { ConfigFile, withoutQuotation } from './input/config-file';
export { loadEnvironment, readDotEnv } from './input/dot-env';
export { variable, type Environment } from './input/environment';
export { changesOf, peekAt } from './input/file-changes';
export { configPath, type ConfigOptions } from './input/find-file';
export type { ConfigText, ListedDeployment, OtherFormat, TranslatedConfig } from './input/other-format';
export { loadOrCreateKey } from './input/generated-key';
export { resolveReferences } from './input/references';
export { SecretFiles } from './input/secret-files';
export { readTextFile } from './input/text-file';
export { beginLoad, readConfig } from './load-config';
export { networkFor, type NetworkContext } from './network/network-context';
export { proxyFor } from './network/proxy';
export { readTlsFiles, type TlsConfig } from './settings/read-tls';
export type { S3Config } from './settings/read-s3';
export type { TraceDestination, TracingConfig } from './settings/read-tracing';
export type { WebhookConfig, Webhooks } from './settings/read-webhooks';
export { Settings, variableFor } from './settings/settings';
export type { Workers } from './settings/workers';
export { keepStartupSettings } from './settings/keep-startup-settings';
export type { Snapshot, StartupConfig } from './snapshot';
export { SnapshotStore } from './snapshot-store';
export type { PostgresConfig } from './stores/postgres/read-postgres';
export { readPostgresUrl, type PostgresAddress, type PostgresHost, type PostgresTls } from './stores/postgres/read-url';
export { readValkeyUrl, type ValkeyConfig } from './stores/read-valkey';
export * from './validation/kinds';
export {
  ConfigError,
  checkEntryName,
  checkNames,
  formatPath,
  likelyMeant,
  suggest,
  type Path,
  type Report,
} from './validation/problems';
export { Field, describeSection, isMap, readSection, type Raw, type RawMap } from './validation/section';
export { typedValueOf } from './validation/typed-values';
export {
  Satisfies,
  IsLabel,
  IsTeamFilter,
  IsMoment,
  mustBe,
  NESTED,
  NESTED_LIST,
  OPEN_FIELDS,
  isRecord,
  survivesJson,
} from './validation/input-rules';
export * from './accounts/accounts.dto';
export { BudgetInput, ExtraBudgetInput } from './accounts/budget.dto';
export * from './accounts/account-settings';
export { coversTools, isToolPattern, splitToolPattern } from './accounts/tool-patterns';
export { KeySection } from './accounts/read-accounts';
export type { ModelFactsSource } from './settings/read-model-facts';
export { MAX_JSON_DEPTH, rawOf } from './validation/raw-of';
