import type { AccessConfig, OidcConfig } from './identity/access';
import type { ModelFactsSource } from './settings/read-model-facts';
import type { S3Config } from './settings/read-s3';
import type { TlsConfig } from './settings/read-tls';
import type { TracingConfig } from './settings/read-tracing';
import type { Webhooks } from './settings/read-webhooks';
import { Settings } from './settings/settings';
import type { StartupSettings } from './settings/startup-settings';
import type { Workers } from './settings/workers';
import type { PostgresConfig } from './stores/postgres/read-postgres';
import type { ValkeyConfig } from './stores/read-valkey';

/** The configuration that takes effect only when the process starts. */
export interface StartupConfig {
  readonly production: boolean;
  readonly settings: StartupSettings;
  readonly workers: Workers;
  readonly valkey: ValkeyConfig | undefined;
  readonly postgres: PostgresConfig | undefined;
  readonly tracing: TracingConfig | undefined;
}

/**
 * The process's configuration at one moment. All that it adds to `StartupConfig` can be changed by a reload, which
 * creates a new snapshot and never changes an old one.
 */
export interface Snapshot extends StartupConfig {
  readonly settings: Readonly<Settings>;
  readonly access: AccessConfig;
  readonly webhooks: Webhooks;
  readonly s3: S3Config | undefined;
  readonly modelFacts: ModelFactsSource | undefined;
  readonly oidc: OidcConfig | undefined;
  /** Present if the gateway serves HTTPS. A reload can replace the certificate, but cannot turn HTTPS on or off. */
  readonly tls: TlsConfig | undefined;
  /** The file's top-level mappings whose keys start with `x-`. */
  readonly extensions: ReadonlyMap<string, Readonly<Record<string, unknown>>>;
}
