import { isDeepStrictEqual } from 'node:util';
import type { Snapshot } from '../snapshot';
import { ConfigError } from '../validation/problems';
import { describeSection } from '../validation/section';
import { Settings } from './settings';
import { STARTUP_SETTINGS } from './startup-settings';

/**
 * Returns a reloaded snapshot with the startup settings of the old one, and warns about each that differs. Throws a
 * `ConfigError` for a change that is unsafe without a restart.
 */
export function keepStartupSettings(old: Snapshot, next: Snapshot, warn: (message: string) => void): Snapshot {
  if (old.settings.masterKey !== undefined && next.settings.masterKey === undefined)
    throw new ConfigError(['settings.master_key: missing; it cannot be removed without a restart']);
  if ((old.tls === undefined) !== (next.tls === undefined))
    throw new ConfigError(['settings.tls_cert_file: HTTPS cannot be turned on or off without a restart']);
  const warnChanged = (key: string): void => warn(`settings.${key} has changed, and takes effect at the next start.`);
  if (old.settings.redisUrl?.reveal() !== next.settings.redisUrl?.reveal()) warnChanged('redis_url');
  if (old.settings.databaseUrl?.reveal() !== next.settings.databaseUrl?.reveal()) warnChanged('database_url');
  if (old.settings.scimToken === undefined && next.settings.scimToken !== undefined) warnChanged('scim_token');
  const settings = Object.assign(new Settings(), next.settings);
  for (const { property, key } of describeSection(Settings)) {
    const name = STARTUP_SETTINGS.find((candidate) => candidate === property);
    if (name === undefined || isDeepStrictEqual(settings[name], old.settings[name])) continue;
    warnChanged(key);
    Object.assign(settings, { [name]: old.settings[name] });
  }
  return { ...next, settings };
}
