import { conflict } from '@sluice/core';

/** The condition that an update may carry beside its fields. */
export interface Versioned {
  readonly if_version?: number | null;
}

/**
 * Throws a 409 unless the account still has the expected version. An account's version is the revision of its row, or 0
 * if it has none. The row must have been read in the transaction that changes it.
 */
export function checkVersion(
  noun: string,
  row: { readonly revision: number } | undefined,
  expected: Versioned['if_version'],
): void {
  if (expected != null && expected !== (row?.revision ?? 0))
    throw conflict('version_conflict', `Someone else has changed the ${noun} since you read it. Read it again.`);
}
