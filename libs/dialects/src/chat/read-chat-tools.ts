import type { Input } from '../json/json-input';
import { isBuiltInType, readBuiltInTool } from '../messages/built-in-tools';
import { marked, readCacheMarker } from '../neutral/cache-markers';
import type { Conversation, ToolChoice } from '../neutral/conversation';
import { customTool } from '../neutral/custom-tool';
import { forceSearch, isSearchType, readWebSearch } from '../search/web-search';

/** Reads a tool in Chat's nested form, or in the flat form of Responses, Messages or the deprecated `functions`. */
export function readChatTool(tool: Input, conversation: Conversation): void {
  const given = tool.string('type');
  if (isBuiltInType(given)) return void readBuiltInTool(tool, conversation);
  if (isSearchType(given)) return void (conversation.search ??= readWebSearch(tool, `tools.${given}`));
  const type = (tool.has('function') ? tool.oneOf('type', ['function']) : tool.string('type')) ?? 'function';
  if (type !== 'function' && type !== 'custom') return conversation.dropped.add(`tools.${type}`);
  const definition = definitionOf(tool, type);
  // Messages calls its ordinary tools custom.
  const kind = type === 'custom' && !definition.has('input_schema') ? type : undefined;
  const name = conversation.toolNames.portable({ name: definition.requiredString('name'), kind });
  const description = definition.string('description');
  if (kind === 'custom') {
    const format = definition.object('format');
    const grammar = format?.object('grammar') ?? format;
    const rules = grammar && { syntax: grammar.string('syntax'), definition: grammar.string('definition') };
    return conversation.offer(marked(customTool(name, description, rules), tool));
  }
  const schema = definition.raw('parameters') ?? definition.raw('input_schema');
  const cache = readCacheMarker(tool) ?? readCacheMarker(definition);
  conversation.offer({ name, description, schema, strict: definition.boolean('strict'), cache });
}

/** Reads `tool_choice` in the form of any client dialect, or the deprecated `function_call`. */
export function readChatToolChoice(request: Input, conversation: Conversation): ToolChoice | undefined {
  const field = request.has('tool_choice') ? 'tool_choice' : 'function_call';
  if (typeof request.value[field] !== 'object') return request.oneOf(field, ['auto', 'none', 'required']);
  const choice = request.object(field);
  if (choice === undefined) return undefined;
  if (choice.boolean('disable_parallel_tool_use')) conversation.parallelCalls = false;
  const nameOf = (tool: Input): string => {
    const definition = definitionOf(tool, tool.oneOf('type', ['function', 'custom', 'tool']) ?? 'function');
    return conversation.toolNames.portable({ name: definition.requiredString('name') });
  };
  const type = choice.string('type');
  if (type === 'auto' || type === 'none' || type === 'required') return type;
  if (type === 'any') return 'required';
  if (isSearchType(type)) return forceSearch(choice, conversation);
  if (type !== 'allowed_tools') return { name: nameOf(choice) };
  const allowed = choice.has('tools') ? choice : choice.requiredObject('allowed_tools');
  const listed = allowed.list('tools');
  const functions = listed.filter((tool) => !isSearchType(tool.string('type')));
  conversation.allowOnly(functions.map(nameOf), functions.length < listed.length);
  return allowed.oneOf('mode', ['auto', 'required']);
}

function definitionOf(tool: Input, type: string): Input {
  return tool.has('name') && !tool.has(type) ? tool : tool.requiredObject(type);
}
