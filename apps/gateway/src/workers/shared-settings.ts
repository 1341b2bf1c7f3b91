import { hash } from 'node:crypto';
import { ConfigError, type Snapshot } from '@sluice/config';
import type { Secret } from '@sluice/core';

/** A digest of each setting on which all workers must agree, by the setting's key. */
export type SharedSettings = Readonly<Record<string, string>>;

export function sharedSettingsOf({ settings, tls }: Snapshot): SharedSettings {
  const values = {
    host: settings.host,
    port: settings.port,
    tls_cert_file: tls !== undefined,
    http2: settings.http2,
    h2c: settings.h2c,
    data_dir: settings.dataDir,
    database_url: withoutCredentials(settings.databaseUrl),
    database_schema: settings.databaseSchema,
    redis_url: withoutCredentials(settings.redisUrl),
  };
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, hash('sha256', `${value}`).slice(0, 8)]),
  );
}

/**
 * A new worker reads the config as it is now, and not as the others read it. Throws a `ConfigError` if that would put
 * it on another port, folder or store.
 */
export function checkSharedSettings(config: Snapshot, expected: SharedSettings): void {
  const problems = Object.entries(sharedSettingsOf(config))
    .filter(([key, digest]) => digest !== expected[key])
    .map(([key]) => `settings.${key} has changed since the other workers started. Undo that, or restart the gateway.`);
  if (problems.length > 0) throw new ConfigError(problems);
}

/** A new password leads to the same store, and may be the only one that still works. */
function withoutCredentials(url: Secret | undefined): string | undefined {
  return url?.reveal().replace(/(?<=\/\/)[^/]*@|password\s*=\s*[^\s&]*/g, '');
}
