import { ModelPattern } from '@sluice/core';
import type { ModelConfig } from '../snapshot';

/**
 * Adds to each model the `shared` guardrails and those of every model that it can fall back to, because a prompt is
 * checked once, before the model that will serve it is known.
 */
export function inheritGuardrails(models: readonly ModelConfig[], shared: readonly string[]): ModelConfig[] {
  const anyHasOwn = models.some(({ guardrails }) => guardrails.length > 0);
  const byName = new Map(
    models.flatMap((model) => [model.name, ...model.aliases].map((name) => [name, model] as const)),
  );
  const named = (fallback: string): ModelConfig[] => {
    const exact = fallback.includes('*') ? undefined : byName.get(fallback);
    return exact ? [exact] : [...byName].flatMap(([name, model]) => (mayOverlap(name, fallback) ? model : []));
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

/**
 * Returns true if some name could match both `a` and `b`. If both are patterns, only the text before the first `*` and
 * after the last is compared.
 */
function mayOverlap(a: string, b: string): boolean {
  const [first, second] = [a.split('*'), b.split('*')];
  if (first.length === 1 || second.length === 1)
    return (new ModelPattern(a).match(b) ?? new ModelPattern(b).match(a)) !== undefined;
  const [start = '', otherStart = '', end = '', otherEnd = ''] = [first[0], second[0], first.at(-1), second.at(-1)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
