import { EFFORTS, unsupportedByTarget } from '@sluice/core';
import type { Input } from '../json/json-input';
import { marked, readCacheMarker } from '../neutral/cache-markers';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation, type ToolChoice } from '../neutral/conversation';
import { customTool } from '../neutral/custom-tool';
import { RESTRICTIONS } from '../neutral/dropped';
import { OPENAI_FIELDS, readOpenaiFields, readOpenaiFormat } from '../neutral/openai-fields';
import { ChatEncoder } from './chat-encoder';
import { readChatMessage } from './read-chat-message';

/** Fields that ask for output that no other dialect can produce, or that restrict how the request is processed. */
const UNTRANSLATABLE = ['audio', 'functions', 'function_call', 'logit_bias', 'logprobs', 'moderation', ...RESTRICTIONS];

const KNOWN = new Set([
  ...['model', 'messages', 'stream', 'stream_options', 'n', 'modalities', 'max_tokens', 'max_completion_tokens'],
  ...['temperature', 'top_p', 'top_k', 'seed', 'frequency_penalty', 'presence_penalty', 'stop', 'verbosity'],
  ...['tools', 'tool_choice', 'parallel_tool_calls', 'response_format', 'reasoning_effort', 'thinking'],
  ...['cache_control', 'store'],
  ...OPENAI_FIELDS,
  ...UNTRANSLATABLE,
]);

export const chatClient: ClientCodec = (request, destination, context) => {
  refuseUntranslatable(request);
  const conversation = new Conversation();
  for (const tool of request.list('tools')) readTool(tool, conversation);
  for (const message of request.list('messages')) readChatMessage(message, conversation);
  conversation.toolChoice = readToolChoice(request, conversation);
  conversation.parallelCalls = request.boolean('parallel_tool_calls') ?? true;
  conversation.maxTokens = request.count('max_completion_tokens') ?? request.count('max_tokens');
  conversation.stop = request.strings('stop').filter(Boolean);
  conversation.sampling = {
    temperature: request.number('temperature'),
    top_p: request.number('top_p'),
    top_k: request.number('top_k'),
    seed: request.number('seed'),
    // Many clients always send both penalties as zero, which is the same as omitting them.
    frequency_penalty: request.number('frequency_penalty') || undefined,
    presence_penalty: request.number('presence_penalty') || undefined,
  };
  const format = request.object('response_format');
  conversation.format = format && readOpenaiFormat(format, () => format.requiredObject('json_schema'));
  conversation.verbosity = request.string('verbosity');
  conversation.cache = readCacheMarker(request);
  readThinking(request, conversation);
  readOpenaiFields(request, conversation);
  if (request.boolean('store')) conversation.openaiFields.store = true;
  conversation.dropped.addAll(request.others(KNOWN));
  const wantsUsage = request.object('stream_options')?.boolean('include_usage') ?? false;
  return {
    conversation,
    encoder: new ChatEncoder(context.request, destination.model, conversation.toolNames, wantsUsage),
  };
};

function refuseUntranslatable(request: Input): void {
  for (const name of UNTRANSLATABLE) {
    const value = request.value[name];
    if (value && (typeof value !== 'object' || Object.keys(value).length > 0)) throw request.untranslatable(name);
  }
  if ((request.count('n') ?? 1) > 1) throw unsupportedByTarget('"n" above 1, which cannot be translated', 'n');
  if (request.strings('modalities').some((modality) => modality !== 'text')) throw request.untranslatable('modalities');
}

function readTool(tool: Input, conversation: Conversation): void {
  const type = (tool.has('function') ? tool.oneOf('type', ['function']) : tool.string('type')) ?? 'function';
  if (type !== 'function' && type !== 'custom') return conversation.dropped.add(`tools.${type}`);
  const definition = tool.requiredObject(type);
  const kind = type === 'custom' ? type : undefined;
  const name = conversation.toolNames.portable({ name: definition.requiredString('name'), kind });
  const description = definition.string('description');
  if (type === 'custom') {
    const grammar = definition.object('format')?.object('grammar');
    const rules = grammar && { syntax: grammar.string('syntax'), definition: grammar.string('definition') };
    return conversation.offer(marked(customTool(name, description, rules), tool));
  }
  const schema = definition.raw('parameters');
  const cache = readCacheMarker(tool) ?? readCacheMarker(definition);
  conversation.offer({ name, description, schema, strict: definition.boolean('strict'), cache });
}

function readToolChoice(request: Input, conversation: Conversation): ToolChoice | undefined {
  if (typeof request.value.tool_choice !== 'object') return request.oneOf('tool_choice', ['auto', 'none', 'required']);
  const choice = request.object('tool_choice');
  const nameOf = (tool: Input): string => {
    const definition = tool.requiredObject(tool.oneOf('type', ['function', 'custom']) ?? 'function');
    return conversation.toolNames.portable({ name: definition.requiredString('name') });
  };
  if (choice?.string('type') !== 'allowed_tools') return choice && { name: nameOf(choice) };
  const allowed = choice.requiredObject('allowed_tools');
  conversation.allowOnly(allowed.list('tools').map(nameOf));
  return allowed.oneOf('mode', ['auto', 'required']);
}

/**
 * Reads `reasoning_effort`, and also Anthropic's `thinking`, which clients often send if they know that the model is
 * Claude.
 */
function readThinking(request: Input, conversation: Conversation): void {
  const thinking = request.object('thinking');
  const effort = thinking?.string('type') === 'disabled' ? 'none' : request.oneOf('reasoning_effort', EFFORTS);
  if (thinking === undefined && effort === undefined) return;
  conversation.thinking = { effort, budget: effort === 'none' ? undefined : thinking?.count('budget_tokens') };
  conversation.showsReasoning = thinking !== undefined && effort !== 'none';
}
