import type { ModelRules } from '@sluice/core';
import type { Input } from '../json/json-input';
import type { Conversation, OutputFormat, Tool } from './conversation';
import { isOpenaiStrict, openaiSchema, openaiToolSchema } from './openai-schema';

/** The fields that Chat and Responses have in common. */
export const OPENAI_FIELDS = [
  'metadata',
  'prompt_cache_key',
  'prompt_cache_retention',
  'safety_identifier',
  'service_tier',
  'user',
];

export function readOpenaiFields(request: Input, conversation: Conversation): void {
  for (const name of OPENAI_FIELDS) if (request.has(name)) conversation.openaiFields[name] = request.value[name];
}

/**
 * Reads an output format. `details` returns the object that holds the schema, which Chat and Responses nest
 * differently.
 */
export function readOpenaiFormat(format: Input, details: () => Input): OutputFormat | undefined {
  const type = format.oneOf('type', ['text', 'json_object', 'json_schema']) ?? format.missing('type');
  if (type !== 'json_schema') return type === 'text' ? undefined : { schema: undefined };
  const parent = details();
  return {
    schema: parent.raw('schema') ?? parent.missing('schema'),
    name: parent.string('name'),
    description: parent.string('description'),
    strict: parent.boolean('strict'),
  };
}

/**
 * Returns true if strict mode was requested and OpenAI will accept the schema in it. Strict mode rejects many schemas
 * that other providers enforce.
 */
function takeStrict({ schema, strict }: OutputFormat, { dropped }: Conversation): boolean {
  if (!strict) return false;
  if (schema !== undefined && isOpenaiStrict(schema)) return true;
  dropped.add('strict');
  return false;
}

export function schemaFormat(format: OutputFormat, conversation: Conversation, rules: ModelRules): object {
  const { name = 'answer', description, strict } = format;
  const schema = format.schema && openaiSchema(format.schema, rules, conversation.dropped);
  return { name, description, schema, strict: takeStrict({ schema, strict }, conversation) };
}

/** Returns a function's definition, which is the same in Chat and Responses. */
export function functionDefinition(
  tool: Tool,
  conversation: Conversation,
  rules: ModelRules,
): { name: string; description: string | undefined; parameters: object; strict: boolean } {
  const { name, description, strict } = tool;
  const schema = openaiToolSchema(tool.schema, rules, conversation.dropped);
  return {
    name,
    description,
    parameters: schema,
    strict: takeStrict({ schema: tool.schema && schema, strict }, conversation),
  };
}
