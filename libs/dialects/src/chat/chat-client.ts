import { EFFORTS, unsupportedByTarget } from '@sluice/core';
import type { Input } from '../json/json-input';
import { readSystem } from '../messages/read-message';
import { readCacheMarker } from '../neutral/cache-markers';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation } from '../neutral/conversation';
import { RESTRICTIONS } from '../neutral/dropped';
import { OPENAI_FIELDS, readOpenaiFields, readOpenaiFormat } from '../neutral/openai-fields';
import { readResponsesRequest } from '../responses/responses-client';
import { readWebSearch } from '../search/web-search';
import { readChatMessage } from './read-chat-message';
import { readChatTool, readChatToolChoice } from './read-chat-tools';

/** Fields that ask for output that no other dialect can produce, or that restrict how the request is processed. */
const UNTRANSLATABLE = ['audio', 'logit_bias', 'logprobs', 'moderation', ...RESTRICTIONS];

const KNOWN = new Set([
  ...['model', 'messages', 'stream', 'stream_options', 'n', 'modalities', 'max_tokens', 'max_completion_tokens'],
  ...['temperature', 'top_p', 'top_k', 'seed', 'frequency_penalty', 'presence_penalty', 'stop', 'verbosity'],
  ...['tools', 'tool_choice', 'parallel_tool_calls', 'response_format', 'reasoning_effort', 'thinking'],
  ...['cache_control', 'store', 'functions', 'function_call', 'system', 'web_search_options'],
  ...OPENAI_FIELDS,
  ...UNTRANSLATABLE,
]);

export const chatClient: ClientCodec = (request, destination) => {
  refuseUntranslatable(request);
  // Cursor sends whole Responses bodies to the Chat route, and expects a chat completion.
  const isResponsesBody = request.has('input') && request.list('messages').length === 0;
  const conversation = isResponsesBody ? readResponsesRequest(request, destination) : readChatRequest(request);
  const wantsUsage = request.object('stream_options')?.boolean('include_usage') ?? false;
  return { conversation, encoder: { dialect: 'chat', wantsUsage, usesFunctions: usesFunctions(request) } };
};

function usesFunctions(request: Input): boolean {
  return request.list('functions').length > 0 && request.list('tools').length === 0;
}

function readChatRequest(request: Input): Conversation {
  const conversation = new Conversation();
  for (const tool of request.list('tools').concat(request.list('functions'))) readChatTool(tool, conversation);
  readSystem(request, 'system', conversation);
  for (const message of request.list('messages')) readChatMessage(message, conversation);
  conversation.parallelCalls = !usesFunctions(request) && (request.boolean('parallel_tool_calls') ?? true);
  const search = request.object('web_search_options');
  conversation.search ??= search && readWebSearch(search, 'web_search_options');
  conversation.toolChoice = readChatToolChoice(request, conversation);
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
  return conversation;
}

function refuseUntranslatable(request: Input): void {
  for (const name of UNTRANSLATABLE) {
    const value = request.value[name];
    if (value && (typeof value !== 'object' || Object.keys(value).length > 0)) throw request.untranslatable(name);
  }
  if ((request.count('n') ?? 1) > 1) throw unsupportedByTarget('"n" above 1, which cannot be translated', 'n');
  if (request.strings('modalities').some((modality) => modality !== 'text')) throw request.untranslatable('modalities');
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
