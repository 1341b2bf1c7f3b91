import { isObject, objectsOf, textOf, type JsonObject } from '../json/json-value';
import type { Dropped } from '../neutral/dropped';

/** The request header that asks for `repairHistory` when a Chat request is translated for Anthropic or Bedrock. */
export const REPAIR_HISTORY_HEADER = 'x-sluice-repair-history';

const NO_RESULT = 'This tool call was skipped or interrupted, and has no result.';
const NO_TEXT = '.';

/**
 * Gives each tool call exactly one result, and each user message some text. A missing result gets a placeholder, a
 * result without a call is removed, and the last of several results for one call is kept.
 */
export function repairHistory(body: JsonObject, dropped: Dropped): JsonObject {
  if (!Array.isArray(body.messages) || !body.messages.every(isObject)) return body;
  const messages: JsonObject[] = [];
  /** The position in `messages` of the result for each call of the latest assistant message. */
  const slots = new Map<unknown, number>();
  const placeholders = new Set<JsonObject>();
  for (const message of objectsOf(body.messages)) {
    if (message.role === 'tool') {
      const slot = slots.get(message.tool_call_id);
      if (slot === undefined || !placeholders.delete(messages[slot] as JsonObject)) dropped.add('tool_result');
      if (slot !== undefined) messages[slot] = message;
      continue;
    }
    const isBlank = message.role === 'user' && typeof message.content === 'string' && message.content.trim() === '';
    if (isBlank) dropped.add('empty_content');
    messages.push(isBlank ? { ...message, content: NO_TEXT } : message);
    if (message.role !== 'assistant') continue;
    slots.clear();
    for (const { id } of objectsOf(message.tool_calls)) {
      const placeholder = { role: 'tool', tool_call_id: textOf(id), content: NO_RESULT };
      placeholders.add(placeholder);
      slots.set(id, messages.push(placeholder) - 1);
    }
  }
  if (placeholders.size > 0) dropped.add('missing_tool_result');
  return { ...body, messages };
}
