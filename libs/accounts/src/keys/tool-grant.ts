import type { KeySettings } from '@sluice/config';

/**
 * Returns whether a key's list of tools will only limit, and not grant. Anyone but an admin can merely narrow a list
 * that grants. An admin who sends a list back unchanged, as a script that edits another field does, grants nothing.
 */
export function onlyLimitsTools(before: KeySettings | undefined, { tools }: KeySettings, isAdmin: boolean): boolean {
  if (tools === undefined) return false;
  if (before?.tools === undefined) return !isAdmin;
  const old = new Set(before.tools);
  const isSame = new Set(tools).size === old.size && tools.every((pattern) => old.has(pattern));
  return before.tools_only_limit === true && (isSame || !isAdmin);
}
