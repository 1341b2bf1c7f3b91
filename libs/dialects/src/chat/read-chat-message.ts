import type { Input } from '../json/json-input';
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
import { inline, readFile, readMediaUrl } from '../neutral/media';
import { decodeReasoning } from '../neutral/signed-reasoning';
import { interleaveReasoning } from '../neutral/interleave-reasoning';

export function readChatMessage(message: Input, conversation: Conversation): void {
  const role = message.oneOf('role', ['system', 'developer', 'user', 'assistant', 'tool']) ?? message.missing('role');
  if (role !== 'tool' && message.has('name')) conversation.dropped.add('messages.name');
  switch (role) {
    case 'system':
    case 'developer':
      return conversation.add({ role: 'system', parts: readContent(message, readText) });
    case 'user':
      return conversation.add({ role, parts: readContent(message, readPart) });
    case 'assistant':
      return conversation.add({ role, parts: readAssistant(message, conversation) });
    case 'tool': {
      const callId = message.requiredString('tool_call_id');
      const content = readContent(message, readPart);
      return conversation.add({ role, parts: [{ type: 'result', callId, content, isError: false }] });
    }
  }
}

function readContent<Part extends Content>(message: Input, read: (part: Input) => Part): (Part | Text)[] {
  const { content } = message.value;
  const parts =
    typeof content === 'string' ? [text(content)] : message.parts('content').map((part) => marked(read(part), part));
  const last = parts.at(-1);
  if (last !== undefined) marked(last, message);
  return parts;
}

function readText(part: Input): Text {
  const type = part.requiredString('type');
  if (type !== 'text' && type !== 'refusal') throw part.untranslatable('type');
  return text(part.requiredString(type));
}

function readPart(part: Input): Content {
  switch (part.string('type')) {
    case 'image_url': {
      if (typeof part.value.image_url === 'string') return { type: 'image', source: readMediaUrl(part, 'image_url') };
      const image = part.requiredObject('image_url');
      return { type: 'image', source: readMediaUrl(image, 'url'), detail: image.string('detail') };
    }
    case 'file':
      return readFile(part.requiredObject('file'));
    case 'input_audio': {
      const audio = part.requiredObject('input_audio');
      return { type: 'audio', source: inline(`audio/${audio.requiredString('format')}`, audio.requiredString('data')) };
    }
    default:
      return readText(part);
  }
}

function readAssistant(message: Input, conversation: Conversation): AssistantPart[] {
  for (const name of ['function_call', 'audio']) if (message.has(name)) throw message.untranslatable(name);
  const refusal = message.string('refusal');
  const parts = [
    ...readContent(message, readText),
    ...(refusal ? [text(refusal)] : []),
    ...message.list('tool_calls').map((call) => marked(readCall(call, conversation), call)),
  ];
  const signedParts = message
    .list('reasoning_details')
    .flatMap((detail) => decodeReasoning(detail.string('data')) ?? []);
  if (signedParts.length > 0) return interleaveReasoning(parts, signedParts);
  const hasForeign = message.value.reasoning_content || message.value.reasoning || message.has('reasoning_details');
  return hasForeign ? [{ type: 'reasoning', text: '', signed: undefined }, ...parts] : parts;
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
