import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import type { Dropped } from '../neutral/dropped';

export const VERTEX_VERSION = 'vertex-2023-10-16';

/** The top-level field that each beta enables. The provider would reject the field without its beta. */
export const BETA_FIELDS: Readonly<Record<string, string>> = {
  'context-management': 'context_management',
  'fast-mode': 'speed',
  'mcp-client': 'mcp_servers',
  'server-side-fallback': 'fallbacks',
  skills: 'container',
};

/** The betas that Vertex's token counter refuses, although its Messages route accepts them. */
export const COUNT_REFUSED_BETAS = [
  'claude-code',
  'fine-grained-tool-streaming',
  'redact-thinking',
  'task-budgets',
  'tool-search-tool',
  'web-search',
];

/** Replacements for rejected betas. Hosts that reject `advanced-tool-use` have a separate beta for tool search. */
const SUBSTITUTES: Readonly<Record<string, string>> = { 'advanced-tool-use': 'tool-search-tool-2025-10-19' };

/** Filters a client's `anthropic-beta`. Returns the header for the provider, and the rules that removed a beta. */
export function filterBetas(
  header: string,
  refused: readonly string[],
  dropped: Dropped,
): { kept: string; hit: string[] } {
  const hit: string[] = [];
  const kept = header.split(',').flatMap((value) => {
    const beta = value.trim();
    const rule = refused.find((start) => beta.startsWith(start));
    if (rule === undefined) return beta || [];
    hit.push(rule);
    dropped.add(`anthropic-beta:${beta}`);
    const substitute = Object.hasOwn(SUBSTITUTES, rule) ? [SUBSTITUTES[rule] as string] : [];
    return substitute.filter((other) => !refused.some((start) => other.startsWith(start)));
  });
  return { kept: [...new Set(kept)].join(','), hit };
}

/** Removes the field of the `prompt-caching-scope` beta from each cache marker. */
export function removeCacheScopes(body: TreeObject): void {
  for (const parent of [body, ...itemsIn(body, 'tools'), ...itemsIn(body, 'system'), ...blocksIn(body)]) {
    const control = memberOf(parent, 'cache_control');
    if (control instanceof Map) control.delete('scope');
  }
}

export function hasWebMedia(body: TreeObject): boolean {
  return blocksIn(body).some((block) => stringIn(memberOf(block, 'source'), 'type') === 'url');
}

function blocksIn(body: TreeObject): Tree[] {
  const blocks = itemsIn(body, 'messages').flatMap((message) => itemsIn(message, 'content'));
  return blocks.concat(blocks.flatMap((block) => itemsIn(block, 'content')));
}
