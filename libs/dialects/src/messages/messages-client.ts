import { EFFORTS } from '@sluice/core';
import type { Input } from '../json/json-input';
import { readCacheMarker } from '../neutral/cache-markers';
import type { ClientCodec } from '../neutral/codecs';
import { Conversation, type ToolChoice } from '../neutral/conversation';
import { RESTRICTIONS } from '../neutral/dropped';
import { readMessage, readSystem, readTool } from './read-message';

/** Fields that refer to state or features that only Anthropic has. */
const UNTRANSLATABLE = ['container', 'compaction', 'resumption', 'thread'];

const KNOWN = new Set([
  ...['model', 'messages', 'system', 'stream', 'max_tokens', 'stop_sequences', 'temperature', 'top_p', 'top_k'],
  ...['tools', 'tool_choice', 'thinking', 'output_config', 'output_format', 'cache_control'],
]);
const KNOWN_OUTPUT_CONFIG = new Set(['effort', 'format']);

export const messagesClient: ClientCodec = (request, destination, context) => {
  for (const name of UNTRANSLATABLE) if (request.has(name)) throw request.untranslatable(name);
  for (const name of RESTRICTIONS) if (request.value[name]) throw request.untranslatable(name);
  const conversation = new Conversation();
  const tools = request.list('tools');
  for (const tool of tools) readTool(tool, conversation);
  readSystem(request, 'system', conversation);
  for (const message of request.list('messages')) readMessage(message, conversation);
  const choice = request.object('tool_choice');
  conversation.toolChoice = choice && readToolChoice(choice, conversation);
  // Any tool that the client runs can return tool references, unless the request relies on Anthropic's own search.
  const clientSearches = !tools.some((tool) => tool.string('type')?.startsWith('tool_search'));
  conversation.settleDeferred(clientSearches, destination.rules.maxTools);
  conversation.removeWithdrawn();
  conversation.parallelCalls = !choice?.boolean('disable_parallel_tool_use');
  conversation.maxTokens = request.count('max_tokens');
  conversation.stop = request.strings('stop_sequences').filter(Boolean);
  conversation.sampling = {
    temperature: request.number('temperature'),
    top_p: request.number('top_p'),
    top_k: request.number('top_k'),
  };
  const output = request.object('output_config');
  const format = output?.object('format') ?? request.object('output_format');
  conversation.format = format && { schema: format.raw('schema') ?? format.missing('schema'), strict: true };
  conversation.cache = readCacheMarker(request);
  readThinking(request.object('thinking'), output, conversation);
  conversation.dropped.addAll(request.others(KNOWN));
  conversation.dropped.addAll(output?.others(KNOWN_OUTPUT_CONFIG).map((name) => `output_config.${name}`) ?? []);
  if (context.clientHeaders['anthropic-beta'] !== undefined) conversation.dropped.add('anthropic-beta');

  return { conversation, encoder: { dialect: 'messages', acceptsSignatures: conversation.acceptsSignatures } };
};

function readToolChoice(choice: Input, { toolNames }: Conversation): ToolChoice {
  const type = choice.oneOf('type', ['auto', 'any', 'tool', 'none']) ?? choice.missing('type');
  if (type === 'tool') return { name: toolNames.portable({ name: choice.requiredString('name') }) };
  return type === 'any' ? 'required' : type;
}

function readThinking(thinking: Input | undefined, output: Input | undefined, conversation: Conversation): void {
  const effort = thinking?.requiredString('type') === 'disabled' ? 'none' : output?.oneOf('effort', EFFORTS);
  if (thinking === undefined && effort === undefined) return;
  conversation.thinking = { effort, budget: effort === 'none' ? undefined : thinking?.count('budget_tokens') };
  conversation.showsReasoning = thinking !== undefined && effort !== 'none' && thinking.string('display') !== 'omitted';
}
