import type { ModelRules, Repair } from '@sluice/core';
import type { Destination } from '@sluice/dialects';

/** Returns true if the repair would override one of the rules that the operator set for the target. */
export function overridesOperator({ kind, rules }: Repair, configured: Partial<ModelRules>): boolean {
  return (kind === 'sampling' && 'sampling' in configured) || Object.keys(rules).some((name) => name in configured);
}

export function applyRepairs(destination: Destination, repairs: readonly Repair[]): Destination {
  if (repairs.length === 0) return destination;
  const rules = repairs.reduce<ModelRules>(
    (before, { rules: patch }) => ({
      ...before,
      ...patch,
      droppedFields: [...before.droppedFields, ...(patch.droppedFields ?? [])],
      droppedBetas: [...before.droppedBetas, ...(patch.droppedBetas ?? [])],
    }),
    destination.rules,
  );
  return { ...destination, rules, dropsReasoning: repairs.some(({ kind }) => kind === 'signature') };
}
