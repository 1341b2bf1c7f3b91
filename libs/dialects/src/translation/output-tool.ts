import type { ModelRules } from '@sluice/core';
import { parseTree, stringIn } from '../json/json-tree';
import { RawJson } from '../json/raw-json';
import { isConstrainable } from '../neutral/claude-schema';
import { text, type Conversation } from '../neutral/conversation';
import { referenced } from '../neutral/schema-tree';
import { canForceTools } from './forced-tool';

const ANY_OBJECT = new RawJson('{"type":"object","additionalProperties":true}');
const DESCRIPTION = 'Gives the final answer. Call it once, with the whole answer as its arguments.';
const BARE = 'Write nothing before or after the JSON, and use no code fence.';

/** The fields that carry an output format, in all the provider dialects. */
const FORMAT_FIELD = /^(?:response_format|text|output_config|outputConfig|responseJsonSchema|responseMimeType)$/;

/**
 * Replaces an output format that the model does not support with a call to a tool that has the same schema, or with an
 * instruction. Returns the tool's name, or `undefined` if the model supports the format. The name is also returned when
 * only an instruction is sent, so that the response's text is held until its JSON can be extracted.
 */
export function addOutputTool(
  conversation: Conversation,
  rules: ModelRules,
  freeFormJson: boolean,
): string | undefined {
  const { format, tools, toolChoice } = conversation;
  if (format === undefined) return undefined;
  const { schema } = format;
  const searches = conversation.search !== undefined;
  const isRefused =
    // OpenAI refuses web search in JSON mode.
    (searches && schema === undefined) ||
    (rules.structuredOutput === 'native-without-tools' && (tools.length > 0 || searches)) ||
    (rules.structuredOutput === 'tool' && schema !== undefined) ||
    (!freeFormJson && (schema === undefined || !isConstrainable(schema))) ||
    rules.droppedFields.some((field) => FORMAT_FIELD.test(field));
  if (!isRefused) return undefined;
  conversation.format = undefined;
  // The client forces a tool call, so the response will have no text to format.
  if (conversation.forcesTool && !conversation.search?.isForced) return undefined;
  const name = conversation.toolNames.portable({ namespace: 'final', name: 'json_answer' });
  const description = [DESCRIPTION, format.description].filter(Boolean).join('\n\n');
  const tool = { name, description, schema: schema ?? ANY_OBJECT };
  const fitsTool = schema === undefined || hasObjectRoot(schema);
  // A forced call of the output tool would leave the model no chance to search.
  if (fitsTool && canForceTools(rules) && !searches) {
    conversation.toolChoice = tools.length === 0 || toolChoice === 'none' ? { name } : 'required';
    conversation.offer(tool);
    return name;
  }
  conversation.dropped.add('response_format');
  // Other models that cannot be forced may have no tools at all.
  if (fitsTool && rules.family === 'claude' && toolChoice !== 'none') {
    conversation.offer(tool);
    instruct(conversation, `Give your final response as JSON, by calling the tool ${name}. Do not write it as text.`);
  } else {
    const shape = schema === undefined ? 'one JSON object' : `JSON that matches this JSON Schema: ${schema.text}`;
    instruct(
      conversation,
      [`Give your final response as ${shape}`, format.description, BARE].filter(Boolean).join('\n'),
    );
  }
  return name;
}

function hasObjectRoot(schema: RawJson): boolean {
  const root = parseTree(schema.text);
  const node = referenced(stringIn(root, '$ref') ?? '#', root) ?? root;
  return node.has('type') ? stringIn(node, 'type') === 'object' : node.has('properties') || node.size === 0;
}

/** Adds an instruction to the end of the system prompt, where it is the same in every turn of a conversation. */
function instruct({ turns }: Conversation, instruction: string): void {
  const [first] = turns;
  if (first?.role === 'system') first.parts.push(text(instruction));
  else turns.unshift({ role: 'system', parts: [text(instruction)] });
}
