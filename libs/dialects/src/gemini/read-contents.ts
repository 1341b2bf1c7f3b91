import type { Input } from '../json/json-input';
import { writeJson } from '../json/raw-json';
import { isText } from '../json/source-text';
import {
  text,
  type AssistantPart,
  type Call,
  type Content,
  type Conversation,
  type Result,
} from '../neutral/conversation';
import { interleaveReasoning } from '../neutral/interleave-reasoning';
import { media, readMediaUrl } from '../neutral/media';
import { decodeBundle, isBundle } from '../neutral/signature-bundle';
import type { SignedReasoning } from '../neutral/signed-reasoning';
import { NO_SIGNATURE } from './part-writer';

const KNOWN_PART = new Set([
  'text',
  'thought',
  'thoughtSignature',
  'functionCall',
  'functionResponse',
  'inlineData',
  'fileData',
]);
/** Parts that only Gemini's own tools produce, and the choice of a video's clip. */
const UNTRANSLATABLE = ['executableCode', 'codeExecutionResult', 'videoMetadata'];

/** Reads a request's system instruction and contents. */
export function readContents(request: Input, conversation: Conversation): void {
  const system = request.object('systemInstruction')?.list('parts') ?? [];
  if (system.length > 0)
    conversation.add({ role: 'system', parts: system.map((part) => text(part.requiredText('text'))) });
  const reader = new ContentsReader(conversation);
  for (const content of request.list('contents')) reader.read(content);
  reader.endModelTurn();
}

class ContentsReader {
  /** The current model turn. A client that streams keeps each chunk of it as a content of its own. */
  private parts: AssistantPart[] = [];
  private signed: SignedReasoning[] = [];
  /** The ids of the last model turn's calls by function, for results that have no id. */
  private awaited = new Map<string, Set<string>>();
  private calls = 0;

  constructor(private readonly conversation: Conversation) {}

  read(content: Input): void {
    const role = content.string('role')?.toLowerCase() || 'user';
    if (!/^(?:user|model|function|tool)$/.test(role)) throw content.wrong('role', '"user" or "model"');
    if (role !== 'model') this.endModelTurn();
    for (const part of content.list('parts')) {
      for (const name of UNTRANSLATABLE) if (part.has(name)) throw part.untranslatable(name);
      this.conversation.dropped.addAll(part.others(KNOWN_PART).map((name) => `parts.${name}`));
      if (role === 'model') this.readModelPart(part);
      else if (part.has('functionResponse'))
        this.conversation.add({ role: 'tool', parts: [this.readResult(part.requiredObject('functionResponse'))] });
      else this.conversation.add({ role: 'user', parts: [readContent(part)] });
    }
  }

  endModelTurn(): void {
    if (this.parts.length === 0) return void (this.signed = []);
    this.awaited = new Map();
    for (const part of this.parts)
      if (part.type === 'call')
        this.awaited.set(part.name, (this.awaited.get(part.name) ?? new Set<string>()).add(part.id));
    const parts = this.signed.length === 0 ? this.parts : interleaveReasoning(this.parts, this.signed);
    this.conversation.add({ role: 'assistant', parts });
    this.parts = [];
    this.signed = [];
  }

  private readModelPart(part: Input): void {
    const signature = part.string('thoughtSignature');
    for (const signed of decodeBundle(signature)) this.signed.push(signed);
    if (signature && signature !== NO_SIGNATURE && !isBundle(signature))
      this.conversation.dropped.add('earlier_reasoning');
    for (const name of ['inlineData', 'fileData', 'functionResponse'])
      if (part.has(name)) throw part.untranslatable(name);
    const call = part.object('functionCall');
    if (call !== undefined) return void this.parts.push(this.readCall(call));
    // The signature holds the thoughts that their provider needs back.
    if (!part.has('text') || part.boolean('thought')) return;
    const [last, added] = [this.parts.at(-1), part.requiredText('text')];
    if (last?.type === 'text') this.parts[this.parts.length - 1] = text(String(last.text) + String(added));
    else if (added !== '') this.parts.push(text(added));
  }

  private readCall(call: Input): Call {
    const name = this.conversation.toolNames.portable({ name: call.requiredString('name') });
    const id = call.string('id') || `call_${this.calls}`;
    this.calls++;
    return { type: 'call', id, name, arguments: writeJson(call.object('args')?.value ?? {}) };
  }

  /** A result belongs to the call with its id, or else to the first call of its function that has no result yet. */
  private readResult(result: Input): Result {
    const name = result.requiredString('name');
    const id = result.string('id') ?? '';
    const waiting = this.awaited.get(this.conversation.toolNames.portable({ name }));
    const [first = id] = waiting ?? [];
    const callId = waiting?.has(id) ? id : first;
    waiting?.delete(callId);
    const response = result.object('response')?.value ?? {};
    const [only, ...others] = Object.keys(response);
    // Google's convention is an object with either `output` or `error`.
    const isWrapped = others.length === 0 && (only === 'output' || only === 'error');
    const value = isWrapped ? response[only] : response;
    const content = [text(isText(value) ? value : writeJson(value)), ...result.list('parts').map(readContent)];
    return { type: 'result', callId, name, content, isError: isWrapped && only === 'error' };
  }
}

function readContent(part: Input): Content {
  const inline = part.object('inlineData');
  const file = inline ?? part.object('fileData');
  if (file === undefined) return text(part.requiredText('text'));
  const mediaType = file.string('mimeType') ?? '';
  if (mediaType.startsWith('video/') || (inline === undefined && !/^(?:image\/|application\/pdf$)/.test(mediaType)))
    throw part.untranslatable(inline ? 'inlineData' : 'fileData');
  const carrier = mediaType.startsWith('image/') ? 'image' : 'document';
  if (inline === undefined) return media(carrier, readMediaUrl(file, 'fileUri'));
  // The Python SDK writes the URL-safe alphabet, which other providers refuse.
  const base64 = inline.requiredString('data').replaceAll('-', '+').replaceAll('_', '/');
  return media(carrier, { mediaType, base64 });
}
