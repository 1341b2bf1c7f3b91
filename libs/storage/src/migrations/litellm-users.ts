import type { DatabaseKind } from '../drivers/driver';

/** Part of migration 5: turns the teams that stood for LiteLLM's users into users. */
export function convertLitellmUsers(_kind: DatabaseKind, _name: string): string[] {
  return [];
}
