import { unsupportedByTarget } from '@sluice/core';
import type { Destination } from '../destination';
import { objectOf } from '../json/json-value';
import { arrange } from '../neutral/arrange';
import { cacheControl } from '../neutral/cache-markers';
import type { ProviderDialect } from '../neutral/codecs';
import type { Conversation } from '../neutral/conversation';
import { functionDefinition, schemaFormat } from '../neutral/openai-fields';
import { takeEffort, takeMaxTokens, takeOpenaiFields, takeSampling, takeStop } from '../neutral/settings';
import { ChatDecoder } from './chat-decoder';
import { writeChatMessages } from './write-chat-messages';

export const chatProvider: ProviderDialect = {
  objectArguments: false,
  freeFormJson: true,
  write,
  decoder: (reply, context) => new ChatDecoder(reply, context),
};

function write(conversation: Conversation, destination: Destination, stream: boolean): object {
  const { model, rules, quirks } = destination;
  const { format, openaiFields, dropped } = conversation;
  const usualCapField = rules.openaiFields ? 'max_completion_tokens' : 'max_tokens';
  // Chat accepts metadata only for a completion that it stores.
  if (Object.keys(objectOf(openaiFields.metadata)).length > 0) dropped.add('metadata');
  delete openaiFields.metadata;
  return {
    model,
    messages: writeChatMessages(arrange(conversation, destination, rules.systemTurns), rules),
    ...writeTools(conversation, destination),
    response_format:
      format &&
      (format.schema
        ? { type: 'json_schema', json_schema: schemaFormat(format, conversation, rules) }
        : { type: 'json_object' }),
    [rules.tokenCapField === 'either' ? usualCapField : rules.tokenCapField]: takeMaxTokens(conversation, rules),
    stop: takeStop(conversation, rules, rules.openaiFields ? 4 : Infinity),
    ...takeSampling(conversation, rules, ['temperature', 'top_p']),
    reasoning_effort: takeEffort(conversation, rules),
    ...takeOpenaiFields(conversation, rules),
    verbosity: conversation.verbosity,
    stream: stream || undefined,
    stream_options: stream && quirks.streamOptions ? { include_usage: true } : undefined,
  };
}

function writeTools(conversation: Conversation, { rules }: Destination): object | undefined {
  const { tools, toolChoice, parallelCalls } = conversation;
  // A server that does not support forced tool calls may also ignore `tool_choice: none`, so the tools are omitted.
  const ignoresNone = !rules.forcedTools || rules.droppedFields.includes('tool_choice');
  if (tools.length === 0 || (toolChoice === 'none' && ignoresNone)) return undefined;
  if (tools.length > (rules.maxTools ?? Infinity))
    throw unsupportedByTarget(`more than the model's limit of ${rules.maxTools} tools`, 'tools');
  return {
    tools: tools.map((tool) => {
      const definition = functionDefinition(tool, conversation, rules);
      return {
        type: 'function',
        function: { ...definition, strict: definition.strict || undefined },
        cache_control: cacheControl(tool.cache),
      };
    }),
    tool_choice: typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
    parallel_tool_calls: parallelCalls ? undefined : false,
  };
}
