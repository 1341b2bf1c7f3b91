import { itemsIn, memberOf, stringIn, type Tree, type TreeObject } from '../json/json-tree';
import type { Dropped } from '../neutral/dropped';
import { isEncodedReasoning } from '../neutral/signed-reasoning';

/** Removes the thinking that came from a provider of another dialect. */
export function repairMessages(body: TreeObject, dropped: Dropped): void {
  const messages = itemsIn(body, 'messages').filter((message) => {
    const blocks = itemsIn(message, 'content');
    const kept = blocks.filter((block) => !isEncodedReasoning(stringIn(block, 'signature')));
    if (kept.length === blocks.length) return true;
    (message as TreeObject).set('content', kept);
    dropped.add('earlier_reasoning');
    return kept.length > 0;
  });
  body.set('messages', messages);
  if (stringIn(memberOf(body, 'thinking'), 'type') !== 'enabled' || !lostThinking(messages)) return;
  body.delete('thinking');
  dropped.add('thinking');
  // Anthropic rejects an edit that clears thinking when thinking is off.
  const management = body.get('context_management');
  const edits = itemsIn(management, 'edits').filter((edit) => !stringIn(edit, 'type')?.startsWith('clear_thinking'));
  if (management instanceof Map && edits.length > 0) management.set('edits', edits);
  else body.delete('context_management');
}

/**
 * Returns true if the current tool loop did not begin with thinking, which Claude requires when it has a thinking
 * budget.
 */
function lostThinking(messages: readonly Tree[]): boolean {
  const has = (message: Tree, type: RegExp): boolean =>
    itemsIn(message, 'content').some((block) => type.test(stringIn(block, 'type') ?? ''));
  const asked = messages.findLastIndex(
    (message) => stringIn(message, 'role') === 'user' && !has(message, /^tool_result$/),
  );
  const first = messages.slice(asked + 1).find((message) => stringIn(message, 'role') === 'assistant');
  return first !== undefined && !has(first, /thinking$/);
}
