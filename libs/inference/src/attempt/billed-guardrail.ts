import type { Usage } from '@sluice/core';

/**
 * Adds one use of a provider's own guardrail, unless the provider reported the units itself. Bedrock reports them only
 * with a trace, and Vertex never does.
 */
export function withBilledGuardrail(usage: Usage, guardrail: string | undefined): Usage {
  if (guardrail === undefined || Object.keys(usage.tools ?? {}).some((name) => name.startsWith(guardrail)))
    return usage;
  return { ...usage, tools: { ...usage.tools, [guardrail]: 1 } };
}
