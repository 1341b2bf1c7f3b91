import type { Counts, Usage } from '@sluice/core';
import { countOf, isObject, objectOf, type JsonObject } from './json/json-value';

/** The facts that affect a response's cost besides its token counts. A stream often shows them before the counts. */
export type Extras = Pick<Usage, 'serviceTier' | 'tools'>;

/** The providers' names for the service tier that is billed at standard rates. */
const STANDARD_TIERS: ReadonlySet<string> = new Set([
  ...['', 'default', 'standard', 'auto', 'on_demand', 'unspecified', 'traffic_type_unspecified'],
  ...['service_tier_unspecified', 'global', 'not_available'],
]);

/** Hosted tools that cost only the tokens that they add. */
const FREE_TOOLS = /^(?:web_fetch|tool_search(?:_tool_\w+)?|mcp|advisor)$/;

/** The most tool names counted for one response. Any further tools are counted together as `other`. */
const MAX_TOOLS = 32;

/** The largest provider-stated cost to accept. No request costs this much, so a larger figure is not in dollars. */
const MAX_STATED_USD = 100_000;
const TICKS_PER_USD = 1e10;

/** Converts a name that a provider chose into a lower-case label that is safe to store. */
export function labelOf(name: string): string {
  return /^[\w.:@/-]{1,128}$/.test(name) ? name.toLowerCase() : 'other';
}

/** Returns the label of a service tier, or `undefined` for the standard tier. */
export function tierOf(name: unknown): string | undefined {
  if (typeof name !== 'string' || STANDARD_TIERS.has(name)) return undefined;
  const tier = name.toLowerCase();
  return STANDARD_TIERS.has(tier) ? undefined : labelOf(tier.replace(/^on_demand_/, ''));
}

export function joinTiers(...tiers: readonly (string | undefined)[]): string | undefined {
  return [...new Set(tiers)].filter(Boolean).join('+') || undefined;
}

/** Adds uses of a hosted tool, unless the tool is free. */
export function withTool(tools: Counts | undefined, name: string, count: number): Counts | undefined {
  if (count === 0 || FREE_TOOLS.test(name)) return tools;
  const counts = new Map(Object.entries(tools ?? {}));
  const label = counts.size < MAX_TOOLS || counts.has(name) ? labelOf(name) : 'other';
  return Object.fromEntries(counts.set(label, (counts.get(label) ?? 0) + count));
}

/** Reads counters such as `web_search_requests` and `x_search_calls`, for any tool. */
export function countedTools(counters: unknown): Counts | undefined {
  if (!isObject(counters)) return undefined;
  let tools: Counts | undefined;
  for (const [name, count] of Object.entries(counters))
    tools = withTool(tools, snakeCase(name).replace(/_(?:requests|calls)$/, ''), countOf(count));
  return tools;
}

export function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Adds the service tier and the tools to usage that does not report them itself. */
export function withExtras(usage: Usage, { serviceTier, tools }: Extras): Usage {
  if (serviceTier === undefined && tools === undefined) return usage;
  return { ...usage, serviceTier: usage.serviceTier ?? serviceTier, tools: usage.tools ?? tools };
}

/**
 * Finds the long-lived cache writes among counts whose names hold a lifetime, such as `ephemeral_1h_input_tokens`,
 * `ttl_12h_tokens` or `1h`. A lifetime of under an hour is a provider's default, and has the ordinary rate.
 */
export function cacheLifetimes(counts: unknown, total: number): Pick<Usage, 'cacheWriteHour' | 'cacheWriteTtl'> {
  let left = total;
  let cacheWriteHour: number | undefined;
  let cacheWriteTtl: Counts | undefined;
  for (const [name, count] of total === 0 ? [] : Object.entries(objectOf(counts)).slice(0, MAX_TOOLS)) {
    const ttl = /(?:^|_)(\d{1,4}[hdw]|(?:[6-9]\d|\d{3,4})m)(?:_|$)/.exec(name)?.[1];
    const tokens = Math.min(countOf(count), left);
    if (ttl === undefined || tokens === 0) continue;
    left -= tokens;
    if (ttl === '1h' || ttl === '60m') cacheWriteHour = (cacheWriteHour ?? 0) + tokens;
    else cacheWriteTtl = { ...cacheWriteTtl, [ttl]: (cacheWriteTtl?.[ttl] ?? 0) + tokens };
  }
  return { cacheWriteHour, cacheWriteTtl };
}

/** Returns the cost that xAI, Perplexity or OpenRouter states in a response's usage. */
export function statedUsd(usage: JsonObject): number | undefined {
  const { cost, cost_in_usd_ticks: ticks } = usage;
  if (typeof ticks === 'number') return dollars(ticks / TICKS_PER_USD);
  if (isObject(cost)) return dollars(cost.total_cost);
  const own = dollars(cost);
  if (own === undefined || usage.is_byok !== true) return own;
  // With the operator's own provider key, OpenRouter's `cost` is only its fee.
  const upstream = dollars(objectOf(usage.cost_details).upstream_inference_cost);
  return upstream === undefined ? undefined : own + upstream;
}

function dollars(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= MAX_STATED_USD ? value : undefined;
}
