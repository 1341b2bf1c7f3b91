import { hash } from 'node:crypto';
import type { Settings } from '../settings/settings';
import type { KeyConfig } from './access';

const MIN_LENGTH = 32;

/** The identity provider keeps the SCIM token, so that token must be good for nothing else. */
export function checkScimToken(settings: Settings, keys: readonly KeyConfig[], problems: string[]): void {
  const token = settings.scimToken?.reveal();
  if (token === undefined) return;
  if (token.length < MIN_LENGTH) problems.push(`SLUICE_SCIM_TOKEN: expected at least ${MIN_LENGTH} characters`);
  const isReused =
    [settings.masterKey, settings.metricsToken].some((other) => other?.reveal() === token) ||
    keys.some((key) => key.hash === hash('sha256', token));
  if (isReused) problems.push('SLUICE_SCIM_TOKEN: must differ from the master key, the metrics token and every key');
}
