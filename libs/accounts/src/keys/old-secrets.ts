import type { KeyRow } from './key-row';

/** How many of a key's old secrets can be in their grace period at once. */
export const MAX_OLD_SECRETS = 5;

/** A secret that a rotation replaced. */
export interface OldSecret {
  readonly hash: string;
  /** When the secret stops working, in epoch milliseconds. */
  readonly until: number;
}

interface OlderSecrets {
  /** The key's hash when this was written. An earlier release rotates a key without updating the list. */
  readonly hash: string;
  readonly secrets: readonly OldSecret[];
}

type Columns = Pick<KeyRow, 'previous_hash' | 'previous_until' | 'older_secrets'>;

/** Returns a key's old secrets, newest first, including any that have stopped working. */
export function oldSecrets(row: Columns & Pick<KeyRow, 'hash'>): OldSecret[] {
  if (row.previous_hash === null) return [];
  const older = row.older_secrets ? (JSON.parse(row.older_secrets) as OlderSecrets) : undefined;
  return [
    { hash: row.previous_hash, until: row.previous_until ?? 0 },
    ...(older?.hash === row.hash ? older.secrets : []),
  ];
}

/** Returns the columns that hold these old secrets, for a key whose current secret has `hash`. */
export function oldSecretColumns(hash: string, previous: OldSecret, secrets: readonly OldSecret[]): Columns {
  const older_secrets = secrets.length === 0 ? null : JSON.stringify({ hash, secrets } satisfies OlderSecrets);
  return { previous_hash: previous.hash, previous_until: previous.until, older_secrets };
}

/** Returns the hashes of a key's current secret and its old secrets. */
export function hashesOf(row: KeyRow): string[] {
  return [row.hash, ...oldSecrets(row).map(({ hash }) => hash)];
}
