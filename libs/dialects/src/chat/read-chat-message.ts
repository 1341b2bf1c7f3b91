import type { Input } from '../json/json-input';
import { isText } from '../json/source-text';
import { readAssistantBlock, readUserBlock } from '../messages/read-message';
import { marked } from '../neutral/cache-markers';
import {
  text,
  type AssistantPart,
  type Call,
  type Content,
  type Conversation,
  type Text,
} from '../neutral/conversation';
import { wrapInput } from '../neutral/custom-tool';
import { media, readFile, readMediaUrl } from '../neutral/media';
import { decodeReasoning } from '../neutral/signed-reasoning';
import { interleaveReasoning } from '../neutral/interleave-reasoning';

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool', 'function'] as const;
/** The types of Anthropic's content blocks, which Cursor sends in Chat messages. */
const USER_BLOCK = /^(?:tool_result|image|document)$/;
const ASSISTANT_BLOCK = /^(?:tool_use|thinking|redacted_thinking)$/;
/** The id of every deprecated `function_call`, which has none of its own. Ids are made unique before they are sent. */
const FUNCTION_CALL_ID = 'call_function';

export function readChatMessage(message: Input, conversation: Conversation): void {
  const role = message.oneOf('role', ROLES) ?? message.missing('role');
  if (role !== 'tool' && role !== 'function' && message.has('name')) conversation.dropped.add('messages.name');
  switch (role) {
    case 'system':
    case 'developer':
      return conversation.add({ role: 'system', parts: readContent(message, readText) });
    case 'user':
      return readUser(message, conversation);
    case 'assistant':
      return conversation.add({ role, parts: readAssistant(message, conversation) });
    case 'function':
    case 'tool': {
      const callId = role === 'function' ? FUNCTION_CALL_ID : (message.string('tool_call_id') ?? '');
      const content = readContent(message, readPart);
      const name = message.string('name');
      return conversation.add({ role: 'tool', parts: [{ type: 'result', callId, name, content, isError: false }] });
    }
  }
}

function readUser(message: Input, conversation: Conversation): void {
  if (!hasBlock(message, USER_BLOCK)) return conversation.add({ role: 'user', parts: readContent(message, readPart) });
  for (const part of message.parts('content')) {
    if (USER_BLOCK.test(part.string('type') ?? '')) readUserBlock(part, conversation);
    else conversation.add({ role: 'user', parts: [marked(readPart(part), part)] });
  }
}

function hasBlock(message: Input, types: RegExp): boolean {
  return (
    Array.isArray(message.value.content) &&
    message.parts('content').some((part) => types.test(part.string('type') ?? ''))
  );
}

function readContent<Part extends Content>(message: Input, read: (part: Input) => Part): (Part | Text)[] {
  const { content } = message.value;
  const parts = isText(content) ? [text(content)] : message.parts('content').map((part) => marked(read(part), part));
  const last = parts.at(-1);
  if (last !== undefined) marked(last, message);
  return parts;
}

function readText(part: Input): Text {
  const type = part.requiredString('type');
  if (type !== 'text' && type !== 'refusal') throw part.untranslatable('type');
  return text(part.requiredText(type));
}

function readPart(part: Input): Content {
  switch (part.string('type')) {
    case 'image_url': {
      if (typeof part.value.image_url === 'string') return media('image', readMediaUrl(part, 'image_url'));
      const image = part.requiredObject('image_url');
      return media('image', readMediaUrl(image, 'url'), { detail: image.string('detail') });
    }
    case 'file':
      return readFile(part.requiredObject('file'));
    case 'input_audio': {
      const audio = part.requiredObject('input_audio');
      return media('audio', {
        mediaType: `audio/${audio.requiredString('format')}`,
        base64: audio.requiredString('data'),
      });
    }
    default:
      return readText(part);
  }
}

function readAssistant(message: Input, conversation: Conversation): AssistantPart[] {
  if (message.has('audio')) throw message.untranslatable('audio');
  const functionCall = message.object('function_call');
  const refusal = message.string('refusal');
  let parts = [
    ...(hasBlock(message, ASSISTANT_BLOCK)
      ? message.parts('content').flatMap((block) => readAssistantBlock(block, conversation))
      : readContent(message, readText)),
    ...(refusal ? [text(refusal)] : []),
    ...message.list('tool_calls').map((call) => marked(readCall(call, conversation), call)),
  ];
  if (hasBlock(message, ASSISTANT_BLOCK)) parts = withoutRepeatedCalls(parts);
  if (functionCall !== undefined) {
    const name = conversation.toolNames.portable({ name: functionCall.requiredString('name') });
    parts.push({ type: 'call', id: FUNCTION_CALL_ID, name, arguments: functionCall.string('arguments') ?? '' });
  }
  const signedParts = message
    .list('reasoning_details')
    .flatMap((detail) => decodeReasoning(detail.string('data')) ?? []);
  if (signedParts.length > 0)
    return interleaveReasoning(
      parts.filter((part) => part.type !== 'reasoning'),
      signedParts,
    );
  const hasForeign = message.value.reasoning_content || message.value.reasoning || message.has('reasoning_details');
  return hasForeign ? [{ type: 'reasoning', text: '', signed: undefined }, ...parts] : parts;
}

/** Cursor can list one call both as a `tool_use` block and in `tool_calls`. */
function withoutRepeatedCalls(parts: AssistantPart[]): AssistantPart[] {
  const ids = new Set<string>();
  return parts.filter((part) => part.type !== 'call' || ids.size < ids.add(part.id).size);
}

function readCall(call: Input, { toolNames }: Conversation): Call {
  const isCustom = call.string('type') === 'custom';
  const called = call.requiredObject(isCustom ? 'custom' : 'function');
  return {
    type: 'call',
    id: call.requiredString('id'),
    name: toolNames.portable({ name: called.requiredString('name') }),
    arguments: isCustom ? wrapInput(called.requiredString('input')) : (called.string('arguments') ?? ''),
  };
}
