import type { KeySettings } from '@sluice/config';

export interface KeyRow {
  readonly id: string;
  /** The team's id. */
  readonly team: string | null;
  readonly user_id: string | null;
  /** JSON. Read it with `keySettings`. */
  readonly settings: string;
  /** The hex SHA-256 of the whole key. */
  readonly hash: string;
  /** The last characters of the secret, which let a person tell keys apart. */
  readonly hint: string;
  /** The hash of the secret that the last rotation replaced. */
  readonly previous_hash: string | null;
  readonly previous_until: number | null;
  /** JSON with the earlier secrets that still worked at the last rotation. Read it with `oldSecrets`. */
  readonly older_secrets?: string | null;
  /** JSON with the restrictions that admins have set. Read it with `adminLimitsOf`. */
  readonly admin_limits?: string | null;
  readonly created_at: number;
  readonly revoked_at: number | null;
  readonly revision: number;
}

export function keySettings({ settings }: Pick<KeyRow, 'settings'>): KeySettings {
  return JSON.parse(settings) as KeySettings;
}

/** A key's id starts with the time of its creation, so ids sort by age. */
export function keyIdPrefix(time: number): string {
  return `key_${time.toString(36)}`;
}
