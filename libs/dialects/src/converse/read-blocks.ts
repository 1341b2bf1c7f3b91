import type { Input } from '../json/json-input';
import { writeJson } from '../json/raw-json';
import {
  text,
  type AssistantPart,
  type CacheMarker,
  type Content,
  type Conversation,
  type Result,
  type Text,
} from '../neutral/conversation';
import { media } from '../neutral/media';
import { typeOfFormat } from '../neutral/media-type';
import { decodeReasoning } from '../neutral/signed-reasoning';

const MEDIA = ['image', 'document', 'audio'] as const;

/** If the block is a cache point, marks the last part before it and returns true. */
export function markLast(block: Input, parts: readonly { cache?: CacheMarker }[]): boolean {
  const point = block.object('cachePoint');
  const last = point && parts.at(-1);
  if (last !== undefined) last.cache = { ttl: point?.string('ttl') };
  return point !== undefined;
}

export function readSystem(blocks: readonly Input[], conversation: Conversation): void {
  const parts: Text[] = [];
  for (const block of blocks) if (!markLast(block, parts)) parts.push(readText(block, conversation));
  if (parts.length > 0) conversation.add({ role: 'system', parts });
}

export function readMessage(message: Input, conversation: Conversation): void {
  const role = message.oneOf('role', ['user', 'assistant', 'system']) ?? message.missing('role');
  const blocks = message.list('content');
  if (role === 'system') return readSystem(blocks, conversation);
  if (role === 'assistant') {
    const parts: AssistantPart[] = [];
    // Reasoning cannot carry a cache point.
    const markable: Exclude<AssistantPart, { type: 'reasoning' }>[] = [];
    for (const block of blocks) {
      if (markLast(block, markable)) continue;
      const part = readAssistantBlock(block, conversation);
      parts.push(part);
      if (part.type !== 'reasoning') markable.push(part);
    }
    return conversation.add({ role, parts });
  }
  const parts: (Content | Result)[] = [];
  for (const block of blocks) {
    const result = block.object('toolResult');
    if (!markLast(block, parts))
      parts.push(result ? readResult(result, conversation) : readContent(block, conversation));
  }
  for (const part of parts)
    conversation.add(part.type === 'result' ? { role: 'tool', parts: [part] } : { role, parts: [part] });
}

function readAssistantBlock(block: Input, conversation: Conversation): AssistantPart {
  const reasoning = block.object('reasoningContent');
  if (reasoning !== undefined) {
    const signed = decodeReasoning(reasoning.object('reasoningText')?.string('signature'));
    return { type: 'reasoning', text: signed?.text ?? '', signed };
  }
  const call = block.object('toolUse');
  if (call === undefined) return readText(block, conversation);
  const name = conversation.toolNames.portable({ name: call.requiredString('name') });
  return { type: 'call', id: call.requiredString('toolUseId'), name, arguments: writeJson(call.value.input ?? {}) };
}

function readResult(result: Input, conversation: Conversation): Result {
  const content = result
    .list('content')
    .map((block) => (block.has('json') ? text(writeJson(block.value.json)) : readContent(block, conversation)));
  return {
    type: 'result',
    callId: result.requiredString('toolUseId'),
    content,
    isError: result.string('status') === 'error',
  };
}

function readContent(block: Input, conversation: Conversation): Content {
  const kind = MEDIA.find((name) => block.has(name));
  if (kind === undefined) return readText(block, conversation);
  const file = block.requiredObject(kind);
  const source = file.requiredObject('source');
  conversation.dropped.addAll(file.others(new Set(['format', 'name', 'source'])).map((name) => `${kind}.${name}`));
  if (source.has('content')) throw source.untranslatable('content');
  const format = source.has('text') ? 'txt' : file.string('format');
  const base64 = source.has('text')
    ? Buffer.from(source.requiredString('text')).toString('base64')
    : source.requiredString('bytes');
  const name = file.string('name');
  const filename = name && format ? `${name}.${format}` : undefined;
  return media(kind, { mediaType: typeOfFormat(format, base64), base64 }, { filename });
}

/** Text that is marked for Bedrock's guardrail is ordinary text at any other provider. */
function readText(block: Input, { dropped }: Conversation): Text {
  if (block.has('text')) return text(block.requiredText('text'));
  const guarded = block.object('guardContent')?.object('text');
  if (guarded === undefined) throw block.untranslatable((Object.keys(block.value)[0] ?? 'text').slice(0, 64));
  dropped.add('guardContent');
  return text(guarded.requiredText('text'));
}
