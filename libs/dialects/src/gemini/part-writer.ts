import type { Destination } from '../destination';
import type { LazyText } from '../json/source-text';
import type { AssistantPart, Content, Result, Turn } from '../neutral/conversation';
import { joinText, mediaIn, unsupportedMedia } from '../neutral/media';
import { isOfficeType, isTextType, typeOfName } from '../neutral/media-type';
import { argumentsObject } from '../neutral/settings';
import { geminiRecord } from '../search/hosted-record';

interface Part {
  text?: LazyText;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: object;
  functionResponse?: object;
  inlineData?: object;
  fileData?: object;
}

/** The placeholder signature that Google documents for a call that another model made. */
export const NO_SIGNATURE = 'skip_thought_signature_validator';

/** Google's own API hosts. Gemini would fetch a URL on one of them with the gateway's credentials. */
export const GOOGLE_API = /(?:^|\.)(?:googleapis|cloud\.google)\.com\.?$/;

/** Writes the turns of one conversation, in order, as Gemini's parts. */
export class PartWriter {
  /** The function name for each call id, because a result must name its function. */
  private readonly names = new Map<string, string>();

  constructor(private readonly destination: Destination) {}

  write(turn: Turn): Part[] {
    if (turn.role === 'assistant') return this.writeModel(turn.parts);
    if (turn.role !== 'tool') return turn.parts.map(writeContent);
    return [...turn.parts.map((result) => this.writeResult(result)), ...mediaIn(turn.parts).map(writeContent)];
  }

  /**
   * Splits a user turn after its results. On Vertex, the models that refuse a prefill mistake a turn that mixes results
   * with other parts for a model turn.
   */
  split(message: { fromModel: boolean; blocks: Part[] }): (typeof message)[] {
    const { platform, rules } = this.destination;
    if (platform !== 'vertex' || rules.prefill) return [message];
    const end = message.blocks.findLastIndex((part) => part.functionResponse !== undefined) + 1;
    if (end === 0 || end === message.blocks.length) return [message];
    return [message.blocks.slice(0, end), message.blocks.slice(end)].map((blocks) => ({ fromModel: false, blocks }));
  }

  private writeModel(parts: readonly AssistantPart[]): Part[] {
    const written: Part[] = [];
    let signature: string | undefined;
    let isFirstCall = true;
    for (const part of parts) {
      if (part.type === 'text') written.push({ text: part.text });
      else if (part.type === 'call') {
        this.names.set(part.id, part.name);
        if (isFirstCall && this.destination.rules.signedCalls) signature ??= NO_SIGNATURE;
        const functionCall = { id: this.id(part.id), name: part.name, args: argumentsObject(part) };
        written.push({ functionCall, thoughtSignature: signature });
        signature = undefined;
        isFirstCall = false;
      } else {
        const { kind, data } = part.signed ?? {};
        const last = written.at(-1);
        if (kind === 'call') signature = data;
        else if (kind === 'hosted') for (const record of geminiRecord(data)) written.push(record);
        else if (kind === 'thought') written.push({ text: part.text, thought: true, thoughtSignature: data });
        else if (kind === 'text' && last?.text !== undefined && !last.thoughtSignature) last.thoughtSignature = data;
        else if (kind === 'text') written.push({ text: '', thoughtSignature: data });
      }
    }
    return written;
  }

  private writeResult({ callId, content, isError }: Result): Part {
    const response = { [isError ? 'error' : 'output']: joinText(content) };
    return { functionResponse: { id: this.id(callId), name: this.names.get(callId), response } };
  }

  /**
   * Omits ids on Vertex, which has been seen to reject them. Without ids, results are matched to calls by their order.
   */
  private id(id: string): string | undefined {
    return this.destination.platform === 'vertex' ? undefined : id;
  }
}

function writeContent(part: Content): Part {
  if (part.type === 'text') return { text: part.text };
  const { type, source } = part;
  if ('base64' in source) {
    const { mediaType, base64 } = source;
    if (isOfficeType(mediaType)) throw unsupportedMedia(part);
    // Gemini reads every text file as plain text, and refuses many of their specific types.
    return { inlineData: { mimeType: isTextType(mediaType) ? 'text/plain' : mediaType, data: base64 } };
  }
  const url = URL.canParse(source.url) ? new URL(source.url) : undefined;
  if (url === undefined || GOOGLE_API.test(url.hostname)) throw unsupportedMedia(part);
  // Gemini requires a media type. The gateway does not fetch the file, so it infers the type from the name.
  const named = typeOfName(part.filename) ?? typeOfName(url.pathname);
  if (named !== undefined && isOfficeType(named)) throw unsupportedMedia(part);
  const usual = type === 'image' ? 'image/jpeg' : 'application/pdf';
  const mimeType = named !== undefined && named.startsWith('image/') === (type === 'image') ? named : usual;
  return { fileData: { mimeType, fileUri: url.href } };
}
