import { unsupportedByTarget } from '@sluice/core';
import type { Destination } from '../destination';
import type { Conversation, WebSearch } from '../neutral/conversation';
import { addInstruction, canForceTools } from '../translation/forced-tool';
import { SEARCH_TOOL } from './web-search';

/**
 * Decides whether the target runs the conversation's web search, and returns the destination to write for. A search that
 * the target cannot run as the client restricted it is dropped, unless the request depends on it.
 */
export function settleSearch(conversation: Conversation, given: Destination): Destination {
  const { search, tools, toolChoice, dropped } = conversation;
  if (search === undefined) return given;
  const named = typeof toolChoice === 'object' ? toolChoice.name : undefined;
  const isShadowed = tools.some(({ name }) => name === SEARCH_TOOL);
  search.isForced ||= (named === SEARCH_TOOL && !isShadowed) || (toolChoice === 'required' && tools.length === 0);
  const destination: Destination = given.dialects.includes('responses') ? { ...given, dialects: ['responses'] } : given;
  const [dialect] = destination.dialects;
  const obstacle = obstacleTo(search, destination);
  const conflicts =
    tools.length > 0 &&
    (dialect === 'gemini'
      ? !combinesWithFunctions(destination) || (conversation.forcesTool && !search.isForced)
      : dialect === 'messages' && isShadowed);
  const isNeeded = search.isForced || (tools.length === 0 && toolChoice !== 'none');
  if (obstacle !== undefined && isNeeded) throw unsupportedByTarget(obstacle, 'tools');
  const isUnusable = toolChoice === 'none' && (dialect === 'gemini' || tools.length === 0);
  if (!isNeeded && (obstacle !== undefined || conflicts || isUnusable)) {
    conversation.search = undefined;
    dropped.add(search.label);
    return given;
  }
  if (!search.isForced) return destination;
  conversation.toolChoice = undefined;
  if (conflicts) {
    conversation.tools = [];
    dropped.add('tools.function');
  }
  if (dialect === 'gemini' || !canForceTools(destination.rules)) {
    search.isForced = false;
    addInstruction(conversation, 'You must search the web before you respond.');
    dropped.add('tool_choice');
  }
  return destination;
}

/** Returns what the destination lacks for this search, or `undefined` if the destination can run it. */
function obstacleTo(search: WebSearch, { rules, dialects: [dialect], platform }: Destination): string | undefined {
  if (!rules.webSearch || dialect === 'chat' || dialect === 'converse') return 'web search';
  if (search.isCachedOnly && dialect !== 'responses') return 'a web search without live access to the web';
  const { allowedDomains: allowed, blockedDomains: blocked } = search;
  // Only Anthropic's filters take paths and wildcards, and Anthropic takes one list at a time.
  const filters =
    dialect === 'messages'
      ? allowed.length === 0 || blocked.length === 0
      : !allowed.concat(blocked).some((domain) => /[/*]/.test(domain)) &&
        (dialect === 'responses' || (allowed.length === 0 && (blocked.length === 0 || platform === 'vertex')));
  return filters ? undefined : 'a web search with these domain filters';
}

/** Gemini takes search beside functions from version 3, which also signs its calls, with a flag that Vertex lacks. */
function combinesWithFunctions({ platform, rules }: Destination): boolean {
  return platform === 'gemini' && rules.signedCalls;
}
