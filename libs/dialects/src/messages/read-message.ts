import { Input } from '../json/json-input';
import { isText, startsWith } from '../json/source-text';
import { marked, readCacheMarker } from '../neutral/cache-markers';
import {
  text,
  type AssistantPart,
  type Content,
  type Conversation,
  type Result,
  type Text,
} from '../neutral/conversation';
import { media, readMediaUrl } from '../neutral/media';
import { decodeReasoning } from '../neutral/signed-reasoning';
import { isSearchType, readWebSearch } from '../search/web-search';

/**
 * Tools that Anthropic runs itself. Anthropic's other built-in tools run in the client, and only Claude knows their
 * schemas.
 */
const HOSTED_TOOL = /^(?:web_search|web_fetch|code_execution|tool_search|advisor|mcp_toolset)/;
const HOSTED_BLOCK = /^(?:server_tool_use|mcp_tool_use|mcp_tool_listing|fallback)$|._tool_result$/;

/**
 * The start of Claude Code's first system block. The block differs between conversations, so it would defeat any other
 * provider's prompt cache.
 */
const BILLING_HEADER = 'x-anthropic-billing-header:';

export function readTool(tool: Input, conversation: Conversation): void {
  const type = tool.string('type') ?? 'custom';
  if (isSearchType(type)) return void (conversation.search ??= readWebSearch(tool, `tools.${type}`));
  if (HOSTED_TOOL.test(type)) return conversation.dropped.add(`tools.${type}`);
  if (type !== 'custom') throw tool.untranslatable('type');
  conversation.offer(
    {
      name: conversation.toolNames.portable({ name: tool.requiredString('name') }),
      description: tool.string('description'),
      schema: tool.raw('input_schema'),
      strict: tool.boolean('strict'),
      cache: readCacheMarker(tool),
    },
    tool.boolean('defer_loading'),
  );
}

export function readSystem(parent: Input, name: string, conversation: Conversation): void {
  const parts = blocksOf(parent, name).flatMap((block): Text | [] => {
    const type = block.requiredString('type');
    if (type === 'tool_addition' || type === 'tool_removal') return changeTools(block, type, conversation);
    if (type !== 'text') throw block.untranslatable('type');
    const given = block.requiredText('text');
    if (!startsWith(given, BILLING_HEADER)) return marked(text(given), block);
    const words = String(given);
    conversation.dropped.add('x-anthropic-billing-header');
    return words.includes('\n') ? marked(text(words.slice(words.indexOf('\n') + 1)), block) : [];
  });
  if (parts.length > 0) conversation.add({ role: 'system', parts });
}

export function readMessage(message: Input, conversation: Conversation): void {
  const role = message.oneOf('role', ['user', 'assistant', 'system']) ?? message.missing('role');
  if (message.has('output_config')) conversation.dropped.add('messages.output_config');
  if (role === 'system') return readSystem(message, 'content', conversation);
  const blocks = blocksOf(message, 'content');
  if (role === 'assistant') {
    return conversation.add({ role, parts: blocks.flatMap((block) => readAssistantBlock(block, conversation)) });
  }
  if (blocks.length === 0) conversation.add({ role, parts: [] });
  for (const block of blocks) readUserBlock(block, conversation);
}

export function readUserBlock(block: Input, conversation: Conversation): void {
  if (block.string('type') === 'tool_result')
    conversation.add({ role: 'tool', parts: [readResult(block, conversation)] });
  else conversation.add({ role: 'user', parts: readContent(block, conversation) });
}

function blocksOf(parent: Input, name: string): Input[] {
  const content = parent.value[name];
  return isText(content) ? [new Input({ type: 'text', text: content })] : parent.parts(name);
}

/** Applies a tool addition or removal. An addition also loads a deferred tool. */
function changeTools(block: Input, type: string, conversation: Conversation): [] {
  const tool = block.requiredObject('tool');
  const definition = type === 'tool_addition' ? tool.object('definition') : undefined;
  if (definition !== undefined) readTool(definition, conversation);
  else if (tool.string('type') !== 'tool_reference') throw tool.untranslatable('type');
  if (definition !== undefined && !definition.has('name')) return [];
  const name = conversation.toolNames.portable({ name: (definition ?? tool).requiredString('name') });
  conversation.setWithdrawn(name, type === 'tool_removal');
  if (type === 'tool_addition') conversation.load(name);
  return [];
}

/** Loads the tool that a `tool_reference` block names, and returns the tool's portable name. */
function loadReferenced(reference: Input, conversation: Conversation): string {
  const name = conversation.toolNames.portable({ name: reference.requiredString('tool_name') });
  conversation.load(name);
  return name;
}

function readResult(block: Input, conversation: Conversation): Result {
  const content = blocksOf(block, 'content').flatMap((inner) => readContent(inner, conversation));
  const isError = block.boolean('is_error') ?? false;
  return {
    type: 'result',
    callId: block.string('tool_use_id') ?? '',
    content,
    isError,
    cache: readCacheMarker(block),
  };
}

function readContent(block: Input, conversation: Conversation): Content[] {
  if (block.object('citations')?.boolean('enabled')) conversation.dropped.add('citations');
  const parts = readUnmarked(block, conversation);
  const last = parts.at(-1);
  if (last !== undefined) marked(last, block);
  return parts;
}

function readUnmarked(block: Input, conversation: Conversation): Content[] {
  const type = block.requiredString('type');
  const inner = (parent: Input): Content[] =>
    blocksOf(parent, 'content').flatMap((part) => readContent(part, conversation));
  const captions = (...names: string[]): Text[] => names.flatMap((name) => block.string(name) ?? []).map(text);
  if (type === 'text') return [text(block.requiredText('text'))];
  if (type === 'tool_reference') return [text(`The tool ${loadReferenced(block, conversation)} is available.`)];
  if (type === 'search_result') return [...captions('title', 'source'), ...inner(block)];
  if (type !== 'image' && type !== 'document') throw block.untranslatable('type');
  const source = block.requiredObject('source');
  const head = captions('title', 'context');
  switch (source.string('type')) {
    case 'base64':
      return [
        ...head,
        media(type, { mediaType: source.requiredString('media_type'), base64: source.requiredString('data') }),
      ];
    case 'url':
      return [...head, media(type, readMediaUrl(source, 'url'))];
    case 'text':
      return [...head, text(source.requiredString('data'))];
    case 'content':
      return [...head, ...inner(source)];
    default:
      throw source.untranslatable('type');
  }
}

export function readAssistantBlock(block: Input, conversation: Conversation): AssistantPart | [] {
  const type = block.requiredString('type');
  switch (type) {
    case 'text':
      return marked(text(block.requiredText('text')), block);
    case 'thinking':
    case 'redacted_thinking': {
      const signed = decodeReasoning(block.string('signature'));
      return { type: 'reasoning', text: signed?.text ?? block.string('thinking') ?? '', signed };
    }
    case 'tool_use':
      return {
        type: 'call',
        id: block.requiredString('id'),
        name: conversation.toolNames.portable({ name: block.requiredString('name') }),
        arguments: block.raw('input')?.text ?? '{}',
        cache: readCacheMarker(block),
      };
    default:
      if (!HOSTED_BLOCK.test(type)) throw block.untranslatable('type');
      if (type === 'tool_search_tool_result')
        for (const found of block.object('content')?.list('tool_references') ?? []) loadReferenced(found, conversation);
      conversation.dropped.add(type);
      return [];
  }
}
