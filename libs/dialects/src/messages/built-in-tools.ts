import type { Input } from '../json/json-input';
import { readCacheMarker } from '../neutral/cache-markers';
import type { Conversation } from '../neutral/conversation';

/** The tools that Anthropic defines and the client runs. Only Claude knows their schemas. */
const BUILT_IN = /^(?:bash|text_editor|computer|memory)_\d{8}$/;

const BETAS: readonly (readonly [type: RegExp, beta: string])[] = [
  [/_20241022$/, 'computer-use-2024-10-22'],
  [/^computer_20250124$/, 'computer-use-2025-01-24'],
  [/^computer_20251124$/, 'computer-use-2025-11-24'],
  [/^memory_20250818$/, 'context-management-2025-06-27'],
  [/^tool_search_tool_/, 'tool-search-tool-2025-10-19'],
];

export function isBuiltInType(type: string | undefined): boolean {
  return type !== undefined && BUILT_IN.test(type);
}

/** Returns the betas that a type of tool needs. */
export function betasOfTool(type: string): string[] {
  return BETAS.flatMap(([pattern, beta]) => (pattern.test(type) ? beta : []));
}

/** Adds betas to an `anthropic-beta` header, without repeating any. */
export function withBetas(header: string | undefined, betas: readonly string[]): string | undefined {
  if (betas.length === 0) return header;
  return [...new Set([...(header?.split(',') ?? []), ...betas].map((beta) => beta.trim()).filter(Boolean))].join();
}

/**
 * Offers a built-in tool that a Chat or Responses client sent, and returns its name. The tool is in Anthropic's form, or
 * in LiteLLM's, which has the name and the settings under `function`.
 */
export function readBuiltInTool(tool: Input, conversation: Conversation): string {
  const nested = tool.object('function');
  const name = conversation.toolNames.portable({ name: (nested ?? tool).requiredString('name') });
  const settings = nested ? (JSON.parse(nested.raw('parameters')?.text ?? '{}') as object) : tool.value;
  const builtIn = { ...settings, type: tool.requiredString('type'), name };
  conversation.offer({ name, description: undefined, schema: undefined, builtIn, cache: readCacheMarker(tool) });
  return name;
}
