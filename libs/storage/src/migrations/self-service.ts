import type { DatabaseKind } from '../drivers/driver';

/** Part of migration 5: logins from a terminal, and what SCIM stores. */
export function addSelfService(_kind: DatabaseKind, _name: string): string[] {
  return [];
}
