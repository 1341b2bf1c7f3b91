import type { ModelRules, Repair } from '@sluice/core';
import type { Destination } from '@sluice/dialects';

/** Returns true if the repair would override one of the rules that the operator set for the target. */
export function overridesOperator({ kind, rules }: Repair, configured: Partial<ModelRules>): boolean {
  // The room left in the context window only lowers one request's cap, which stays within the operator's limit.
  if (kind === 'context_window') return false;
  const differs = (name: keyof ModelRules): boolean => name in configured && configured[name] !== rules[name];
  return (
    (kind === 'sampling' && 'sampling' in configured) || (Object.keys(rules) as (keyof ModelRules)[]).some(differs)
  );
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
  const kinds = repairs.map(({ kind }) => kind);
  return { ...destination, rules, repairs: kinds, dropsReasoning: kinds.includes('signature') };
}
