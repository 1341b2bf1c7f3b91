import type { Destination } from '../destination';
import { isBlank } from '../json/source-text';
import { FILLER, alternate, arrange } from '../neutral/arrange';
import { cacheControl } from '../neutral/cache-markers';
import type { ProviderDialect } from '../neutral/codecs';
import type { AssistantPart, Content, Conversation, Result, Tool, Turn } from '../neutral/conversation';
import { textOfFile, unsupportedMedia } from '../neutral/media';
import { claudeToolSchema, forConstrainedDecoding } from '../neutral/claude-schema';
import { argumentsObject, takeOpenaiFields, takeStop } from '../neutral/settings';
import { claudeRecord } from '../search/hosted-record';
import { claudeSearchTool } from '../search/search-tools';
import { SEARCH_TOOL } from '../search/web-search';
import { betasOfTool } from './built-in-tools';
import { claudeSettings } from './claude-settings';
import { MessagesDecoder } from './messages-decoder';
import { VERTEX_VERSION } from './cloud-claude';

export const messagesProvider: ProviderDialect = {
  objectArguments: true,
  freeFormJson: false,
  write,
  decoder: (reply, context) => new MessagesDecoder(reply, context),
};

const IMAGE_TYPES = /^image\/(?:jpeg|png|gif|webp)$/;
const FILLER_BLOCK = { type: 'text', text: FILLER };

function write(conversation: Conversation, destination: Destination, stream: boolean): object {
  const { model, platform, rules } = destination;
  const { system, turns } = arrange(conversation, destination);
  const { maxTokens, thinking, effort, sampling, betas } = claudeSettings(conversation, turns, rules);
  const { format, search, stop, dropped } = conversation;
  const toolBetas = conversation.tools.flatMap(({ builtIn }) => (builtIn ? betasOfTool(builtIn.type) : []));
  conversation.betas.push(
    ...betas,
    ...toolBetas.filter((beta) => !rules.droppedBetas.some((start) => beta.startsWith(start))),
  );
  const tools = conversation.tools.map((tool) => writeTool(tool, conversation, destination));
  if (search !== undefined) tools.push(claudeSearchTool(search, dropped));
  // Claude refuses a stop sequence that is only white space.
  const mostStops = stop.some((sequence) => sequence.trim() === '') ? 0 : Infinity;
  takeOpenaiFields(conversation, undefined);
  const schema = format?.schema && { type: 'json_schema', schema: forConstrainedDecoding(format.schema, dropped) };
  const messages = alternate(
    turns,
    (turn) => writeTurn(turn, turn === turns.at(-1), search !== undefined),
    FILLER_BLOCK,
    false,
  );
  const systemBlocks = system.flatMap(writeBlock);
  return {
    model: platform === 'vertex' ? undefined : model,
    anthropic_version: platform === 'vertex' ? VERTEX_VERSION : undefined,
    max_tokens: maxTokens,
    system: systemBlocks.length > 0 ? systemBlocks : undefined,
    messages: messages.map(({ fromModel, blocks }) => ({ role: fromModel ? 'assistant' : 'user', content: blocks })),
    tools: tools.length > 0 ? tools : undefined,
    tool_choice: tools.length > 0 ? writeToolChoice(conversation) : undefined,
    stop_sequences: takeStop(conversation, rules, mostStops),
    temperature: sampling.temperature,
    top_p: sampling.top_p,
    top_k: sampling.top_k,
    thinking,
    output_config: (effort ?? schema) && { effort, format: schema },
    stream: stream || undefined,
  };
}

function writeTool(tool: Tool, { dropped }: Conversation, { rules }: Destination): object {
  if (tool.builtIn !== undefined) return { ...tool.builtIn, cache_control: cacheControl(tool.cache) };
  const { json, strict } = claudeToolSchema(tool, rules, dropped);
  return {
    name: tool.name,
    description: tool.description,
    input_schema: json,
    strict,
    cache_control: cacheControl(tool.cache),
  };
}

function writeToolChoice({ toolChoice: given, parallelCalls, search }: Conversation): object | undefined {
  const toolChoice = search?.isForced ? { name: SEARCH_TOOL } : given;
  if (toolChoice === 'none') return { type: 'none' };
  if (toolChoice === undefined && parallelCalls) return undefined;
  const choice =
    typeof toolChoice === 'object'
      ? { type: 'tool', ...toolChoice }
      : { type: toolChoice === 'required' ? 'any' : 'auto' };
  return { ...choice, disable_parallel_tool_use: parallelCalls ? undefined : true };
}

function writeTurn(turn: Turn, isLast: boolean, searches: boolean): object[] {
  const given: (Content | AssistantPart | Result)[] = turn.parts;
  // Earlier searches are sent back only while the search tool is offered.
  const parts = searches ? given : given.filter((part) => part.type !== 'reasoning' || part.signed?.kind !== 'hosted');
  const last = parts.at(-1);
  // Claude continues a final assistant turn, and rejects one that ends in white space.
  const isPrefill = isLast && turn.role === 'assistant' && last?.type === 'text';
  return (isPrefill ? parts.with(-1, { ...last, text: String(last.text).trimEnd() }) : parts).flatMap(writeBlock);
}

function writeBlock(part: Content | AssistantPart | Result): object | [] {
  if (part.type === 'reasoning') {
    const { kind, data } = part.signed ?? {};
    if (kind === 'hosted') return claudeRecord(data);
    if (kind === 'redacted') return { type: 'redacted_thinking', data };
    return kind === 'thinking' ? { type: 'thinking', thinking: part.text, signature: data } : [];
  }
  const cache_control = cacheControl(part.cache);
  switch (part.type) {
    case 'text':
      return isBlank(part.text) ? [] : { type: 'text', text: part.text, cache_control };
    case 'call':
      return { type: 'tool_use', id: part.id, name: part.name, input: argumentsObject(part), cache_control };
    case 'result': {
      const content = part.content.flatMap(writeBlock);
      const filled = content.length > 0 ? content : part.isError ? [FILLER_BLOCK] : undefined;
      return {
        type: 'tool_result',
        tool_use_id: part.callId,
        content: filled,
        is_error: part.isError || undefined,
        cache_control,
      };
    }
    default:
      return {
        type: part.type,
        source: writeSource(part),
        title: part.type === 'document' ? part.filename : undefined,
        cache_control,
      };
  }
}

function writeSource(media: Exclude<Content, { type: 'text' }>): object {
  const { type, source } = media;
  if ('url' in source) return { type: 'url', url: source.url };
  const { mediaType, base64 } = source;
  const data = textOfFile(media);
  if (data !== undefined) return { type: 'text', media_type: 'text/plain', data };
  if (type === 'image' ? !IMAGE_TYPES.test(mediaType) : mediaType !== 'application/pdf') throw unsupportedMedia(media);
  return { type: 'base64', media_type: mediaType, data: base64 };
}
