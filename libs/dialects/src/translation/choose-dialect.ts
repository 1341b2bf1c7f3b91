import { unsupportedByTarget } from '@sluice/core';
import type { Destination } from '../destination';
import { canInvoke } from '../invoke/invoke-plan';
import type { Conversation } from '../neutral/conversation';
import { settleSearch } from '../search/settle-search';

/** Returns the destination with, as its first dialect, the one that can carry the conversation's tools. */
export function chooseDialect(conversation: Conversation, given: Destination): Destination {
  // OpenAI limits the number of tools only in Chat.
  if (conversation.tools.length > (given.rules.maxTools ?? Infinity) && given.dialects.indexOf('responses') > 0)
    return chooseDialect(conversation, { ...given, dialects: ['responses'] });
  const builtIn = conversation.tools.find((tool) => tool.builtIn !== undefined)?.builtIn;
  if (builtIn === undefined || given.dialects[0] === 'messages') return settleSearch(conversation, given);
  if (!canInvoke(given)) throw unsupportedByTarget(`Claude's built-in tool ${builtIn.type}`, 'tools');
  return { ...settleSearch(conversation, given), dialects: ['messages'] };
}
