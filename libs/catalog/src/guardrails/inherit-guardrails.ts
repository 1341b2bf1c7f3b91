import { ModelPattern } from '@sluice/core';
import type { ModelConfig } from '../snapshot';

/**
 * Gives each model the `shared` guardrails and those of every model that it can fall back to, since a prompt is
 * checked once, before anyone knows where it will end up.
 */
export function inheritGuardrails(models: readonly ModelConfig[], shared: readonly string[]): ModelConfig[] {
  const anyHasOwn = models.some(({ guardrails }) => guardrails.length > 0);
  const byName = new Map(
    models.flatMap((model) => [model.name, ...model.aliases].map((name) => [name, model] as const)),
  );
  const named = (fallback: string): ModelConfig[] => {
    const exact = fallback.includes('*') ? undefined : byName.get(fallback);
    return exact ? [exact] : [...byName].flatMap(([name, model]) => (mayMeet(name, fallback) ? model : []));
  };
  return models.map((model) => {
    const reached = new Set([model]);
    for (const { fallbacks, contextOverflowFallbacks, contentFilterFallbacks } of anyHasOwn ? reached : []) {
      for (const next of [...fallbacks, ...contextOverflowFallbacks, ...contentFilterFallbacks].flatMap(named))
        reached.add(next);
    }
    return { ...model, guardrails: [...new Set([...shared, ...[...reached].flatMap(({ guardrails }) => guardrails)])] };
  });
}

/** Whether one name could fit both. Of two patterns, only the text before the first star and after the last is compared. */
function mayMeet(a: string, b: string): boolean {
  const [first, second] = [a.split('*'), b.split('*')];
  if (first.length === 1 || second.length === 1)
    return (new ModelPattern(a).match(b) ?? new ModelPattern(b).match(a)) !== undefined;
  const [start = '', otherStart = '', end = '', otherEnd = ''] = [first[0], second[0], first.at(-1), second.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
