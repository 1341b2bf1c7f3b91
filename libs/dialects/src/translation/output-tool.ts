import { unsupportedByTarget, type ModelRules } from '@sluice/core';
import { parseTree, stringIn } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import type { Conversation } from '../neutral/conversation';

import { hasFreeFormObject } from '../neutral/schema';

const ANY_OBJECT = new RawJson('{"type":"object","additionalProperties":true}');
const DESCRIPTION = 'Gives the final answer. Call it once, with the whole answer as its arguments.';

/**
 * Replaces an output format that the model does not support with a forced call to a tool that has the same schema.
 * Returns the tool's name, or `undefined` if no tool is needed.
 */
export function addOutputTool(
  conversation: Conversation,
  rules: ModelRules,
  freeFormJson: boolean,
): string | undefined {
  const { format, tools, toolChoice } = conversation;
  if (format === undefined) return undefined;
  const clashes = rules.structuredOutput === 'native-without-tools' && tools.length > 0;
  const isFreeForm = !freeFormJson && (format.schema === undefined || hasFreeFormObject(format.schema));
  if (!clashes && !isFreeForm && (format.schema === undefined || rules.structuredOutput !== 'tool')) return undefined;
  conversation.format = undefined;
  // The client forces a tool call, so the response will have no text to format.
  if (conversation.forcesTool) return undefined;
  if (format.schema !== undefined && (stringIn(parseTree(format.schema.text), 'type') ?? 'object') !== 'object') {
    throw unsupportedByTarget('an output schema whose root is not an object');
  }
  const name = conversation.toolNames.portable({ namespace: 'final', name: 'json_answer' });
  const description = [DESCRIPTION, format.description].filter(Boolean).join('\n\n');
  conversation.toolChoice = tools.length === 0 || toolChoice === 'none' ? { name } : 'required';
  conversation.offer({ name, description, schema: format.schema ?? ANY_OBJECT });
  return name;
}
