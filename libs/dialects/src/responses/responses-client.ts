import { EFFORTS } from '@sluice/core';
import type { Destination } from '../destination';
import type { Input } from '../json/json-input';
import { writeJson } from '../json/raw-json';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation, text, type ToolChoice } from '../neutral/conversation';
import { RESTRICTIONS } from '../neutral/dropped';
import { OPENAI_FIELDS, readOpenaiFields, readOpenaiFormat } from '../neutral/openai-fields';
import { forceSearch, isSearchType } from '../search/web-search';
import { EXPANSION_FIELD } from './history-body';
import { readItem } from './read-item';
import { TOOL_SEARCH, readTool, toolName } from './read-tool';
import { previousResponseNotFound } from './references';
import { responseSettings } from './response-settings';

/**
 * Fields that refer to state or features that only a Responses provider has, or that restrict how the request is
 * processed.
 */
const UNTRANSLATABLE = ['prompt', 'moderation', 'top_logprobs', ...RESTRICTIONS];

const KNOWN = new Set([
  ...['model', 'input', 'instructions', 'stream', 'stream_options', 'background', 'store', 'include', 'truncation'],
  ...['max_output_tokens', 'temperature', 'top_p', 'tools', 'tool_choice', 'parallel_tool_calls', 'text', 'reasoning'],
  ...['previous_response_id', 'conversation', EXPANSION_FIELD],
  ...OPENAI_FIELDS,
  ...UNTRANSLATABLE,
]);

export const responsesClient: ClientCodec = (request, destination) => {
  const conversation = readResponsesRequest(request, destination);
  const keepsItems = request.boolean('store') ?? true;
  const echo = writeJson(responseSettings(request.value)).slice(1, -1);
  return { conversation, encoder: { dialect: 'responses', echo, keepsItems } };
};

export function readResponsesRequest(request: Input, { rules }: Destination): Conversation {
  if (request.value.previous_response_id && !request.has(EXPANSION_FIELD)) throw previousResponseNotFound();
  if (request.value.conversation && !request.has(EXPANSION_FIELD)) throw request.untranslatable('conversation');
  for (const name of UNTRANSLATABLE) if (request.value[name]) throw request.untranslatable(name);
  if (request.strings('include').includes('message.output_text.logprobs')) throw request.untranslatable('include');
  if (!request.has('input')) request.missing('input');
  const conversation = new Conversation();
  for (const tool of request.list('tools')) readTool(tool, conversation);
  const instructions = request.string('instructions');
  if (instructions) conversation.add({ role: 'system', parts: [text(instructions)] });
  const { input } = request.value;
  if (typeof input === 'string') conversation.add({ role: 'user', parts: [text(input)] });
  else for (const item of request.list('input')) readItem(item, conversation);

  conversation.toolChoice = readToolChoice(request, conversation);
  const { tools, toolNames } = conversation;
  const clientSearches = tools.some(({ name }) => toolNames.original(name).kind === TOOL_SEARCH.kind);
  conversation.settleDeferred(clientSearches, rules.maxTools);
  conversation.parallelCalls = request.boolean('parallel_tool_calls') ?? true;
  conversation.maxTokens = request.count('max_output_tokens');
  conversation.sampling = { temperature: request.number('temperature'), top_p: request.number('top_p') };
  const format = request.object('text')?.object('format');
  conversation.format = format && readOpenaiFormat(format, () => format);
  conversation.verbosity = request.object('text')?.string('verbosity');
  const reasoning = request.object('reasoning');
  const effort = reasoning?.oneOf('effort', EFFORTS);
  conversation.thinking = effort && { effort };
  conversation.showsReasoning = reasoning?.has('summary') ?? false;
  readOpenaiFields(request, conversation);
  if (request.string('truncation') === 'auto') conversation.dropped.add('truncation');
  const { search } = conversation;
  if (search !== undefined) search.maxUses ??= request.count('max_tool_calls');
  conversation.dropped.addAll(request.others(KNOWN).filter((name) => !search || name !== 'max_tool_calls'));
  return conversation;
}

function readToolChoice(request: Input, conversation: Conversation): ToolChoice | undefined {
  if (typeof request.value.tool_choice !== 'object') return request.oneOf('tool_choice', ['auto', 'none', 'required']);
  const choice = request.object('tool_choice');
  if (choice === undefined) return undefined;
  const isNamed = (tool: Input): boolean => ['function', 'custom'].includes(tool.requiredString('type'));
  if (isNamed(choice)) return { name: toolName(choice, conversation) };
  if (isSearchType(choice.string('type'))) return forceSearch(choice, conversation);
  if (choice.string('type') !== 'allowed_tools') throw choice.untranslatable('type');
  const allowed = choice.list('tools').filter(isNamed);
  const allowsSearch = choice.list('tools').some((tool) => isSearchType(tool.string('type')));
  conversation.allowOnly(
    allowed.map((tool) => toolName(tool, conversation)),
    allowsSearch,
  );
  return choice.oneOf('mode', ['auto', 'required']);
}
