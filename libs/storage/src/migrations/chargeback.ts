import type { DatabaseKind } from '../drivers/driver';

/** Part of migration 5: reports by user, customer and provider, corrections, and counts of refusals. */
export function addChargeback(_kind: DatabaseKind, _name: string): string[] {
  return [];
}
