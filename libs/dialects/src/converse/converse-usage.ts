import type { Counts, Usage } from '@sluice/core';
import { countOf, isCount, isObject, objectOf, objectsOf, textOf, type JsonObject } from '../json/json-value';
import { cacheLifetimes, countedTools, joinTiers, snakeCase, tierOf, withTool } from '../usage-fields';

/** Word filters and the units that AWS itself calls free are not billed. */
const FREE_GUARDRAIL_UNITS = /^wordPolicy|FreeUnits$/;

/**
 * Reads the usage in a non-streaming response or a `metadata` event. `calls` holds the hosted tool calls seen in the
 * content.
 */
export function readConverseUsage(response: JsonObject, calls: Counts | undefined): Usage | undefined {
  const { usage, serviceTier, performanceConfig, trace } = response;
  if (!isObject(usage) || !isCount(usage.inputTokens)) return undefined;
  const cacheWrite = countOf(usage.cacheWriteInputTokens);
  const byTtl = objectsOf(usage.cacheDetails).map(({ ttl, inputTokens }) => [textOf(ttl), inputTokens]);
  const { cacheWriteHour = 0, cacheWriteTtl } = cacheLifetimes(Object.fromEntries(byTtl), cacheWrite);
  const latency = tierOf(objectOf(performanceConfig).latency);
  return {
    input: usage.inputTokens,
    cacheRead: countOf(usage.cacheReadInputTokens),
    cacheWrite,
    cacheWriteHour,
    cacheWriteTtl,
    output: countOf(usage.outputTokens),
    reasoning: 0,
    estimated: false,
    serviceTier: joinTiers(tierOf(objectOf(serviceTier).type), latency && `latency_${latency}`),
    tools: withGuardrailUnits(countedTools(usage.serverToolUsage) ?? calls, objectOf(objectOf(trace).guardrail)),
  };
}

/** Adds a `toolUse` block to the counts, if the provider runs that tool. */
export function withServerCall(calls: Counts | undefined, { type, name }: JsonObject): Counts | undefined {
  return type === 'server_tool_use' ? withTool(calls, textOf(name) || 'other', 1) : calls;
}

/** Adds the billable units in a guardrail's trace to the counts. */
export function withGuardrailUnits(given: Counts | undefined, guardrail: JsonObject): Counts | undefined {
  let tools = given;
  const assessments = [guardrail.inputAssessment, guardrail.outputAssessments].flatMap((byGuardrail) =>
    objectsOf(Object.values(objectOf(byGuardrail)).flat()),
  );
  for (const { invocationMetrics } of assessments) {
    for (const [name, count] of Object.entries(objectOf(objectOf(invocationMetrics).usage))) {
      if (name.endsWith('Units') && !FREE_GUARDRAIL_UNITS.test(name))
        tools = withTool(tools, `guardrail_${snakeCase(name.slice(0, -'Units'.length))}`, countOf(count));
    }
  }
  return tools;
}
