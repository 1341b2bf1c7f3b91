import { ByteList } from '@sluice/core';
import { JsonReader } from '../json/json-reader';

/** One value in a JSON body that may hold what people wrote. */
export interface TextPlace {
  /** Such as `messages.0.content`. */
  readonly path: string;
  readonly start: number;
  readonly end: number;
  /** `number` is one in a tool's arguments, and `tokens` a list that spells a text out again, piece by piece. */
  readonly kind: 'string' | 'number' | 'tokens';
}

/** Labels, ids, ciphertext and the credentials of hosted tools. Any other string counts as text, next year's fields included. */
const NOT_TEXT =
  /^(?:model|role|type|object|status|name|id|\w+(?<!user)_ids?|\w+_reason|system_fingerprint|obfuscation|signature|encrypted_\w+|b64_json|partial_image_b64|embedding|media_type|authorization(?:_token)?|headers|extra_content|prompt_cache_key)$/;
/** Strings that are settings, links or inline media. Of those only inline text can be read. */
const MEDIA =
  /^(?:(?:image_|file_|server_)?url|file_data|service_tier|truncation|tool_choice|detail|(?:\w+_)?(?:format|effort)|verbosity|voice|size|quality|background|phase|prompt_cache_retention|inference_geo)$/;
/** Objects whose shape is the user's or the model's own, so that no name in them means anything to us. */
const FREE = /^(?:input|arguments|args|metadata|variables|documents?)$/;
const SPELT_OUT = /^(?:logprobs|words|tokens|token_ids)$/;
/** Parts whose `data` or `result` is base64. */
const BINARY = /^(?:base64|image_generation_call)$/;
const REASONING = /^(?:thinking|redacted_thinking|reasoning(?:\.\w+)?|compaction)$/;
const SIGNATURE = /^(?:signature|encrypted_content|data)$/;

const ECHO =
  /^(?:response\.(?:body\.)?)?(?:instructions|tools|text\.|metadata|user|safety_identifier|prompt\.|reasoning\.)/;

export const INLINE_TEXT = /^data:(?:text\/[\w.+-]+|application\/json)(?:;[\w=-]+)*;base64,/i;

/** Every text in a valid JSON body of any dialect, in order, but those in signed blocks. */
export function findTexts(bytes: Buffer): TextPlace[] {
  const finder = new Finder(new JsonReader(bytes));
  finder.value('', '', false);
  return finder.places;
}

/** The same for an answer or an event. A response repeats its request, which is no part of what the model said. */
export function findAnswerTexts(bytes: Buffer): TextPlace[] {
  return findTexts(bytes).filter(({ path }) => !ECHO.test(path));
}

export function readText(bytes: Buffer, { start, end, kind }: TextPlace): string {
  if (kind !== 'string') return bytes.toString('latin1', start, end);
  const text = bytes.toString('utf8', start, end);
  return text.includes('\\') ? (JSON.parse(text) as string) : text.slice(1, -1);
}

/** The body with JSON text in these places, which must be in order. */
export function replaceTexts(bytes: Buffer, edits: readonly (readonly [TextPlace, string])[]): ByteList {
  const result = new ByteList();
  let at = 0;
  for (const [{ start, end }, json] of edits) {
    result.push(bytes.subarray(at, start));
    result.push(Buffer.from(json));
    at = end;
  }
  result.push(bytes.subarray(at));
  return result;
}

/** What stands for a `tokens` place that has been taken out. */
export function emptied(bytes: Buffer, { start }: TextPlace): string {
  return bytes[start] === 0x5b ? '[]' : 'null';
}

class Finder {
  readonly places: TextPlace[] = [];

  constructor(private readonly reader: JsonReader) {}

  value(path: string, name: string, isFree: boolean): void {
    const { reader } = this;
    const type = reader.peek();
    const start = reader.at;
    if (!isFree && NOT_TEXT.test(name) && !SPELT_OUT.test(name)) return reader.skipValue();
    if (!isFree && SPELT_OUT.test(name) && (type === 'array' || type === 'object')) return this.add(path, 'tokens');
    // A list under `input` is a conversation, and an object there is a tool's arguments.
    if (type === 'object') return this.object(path, name, isFree || FREE.test(name));
    if (type === 'array') {
      for (let more = reader.openArray(), i = 0; more; more = reader.nextItem(), i++)
        this.value(`${path}.${i}`, name.startsWith('document') ? name : '', isFree);
      return;
    }
    const isMedia =
      !isFree && MEDIA.test(name) && !INLINE_TEXT.test(reader.bytes.toString('latin1', start + 1, start + 99));
    if ((type === 'string' && !isMedia) || (type === 'number' && isFree)) this.add(path, type);
    else reader.skipValue();
  }

  private object(path: string, own: string, isFree: boolean): void {
    const { reader, places } = this;
    const first = places.length;
    let type = '';
    let isSigned = false;
    for (let more = reader.openObject(); more; more = reader.nextMember()) {
      reader.nextByte();
      const start = reader.at;
      const name = reader.readName();
      if (isFree) places.push({ path, start, end: reader.bytes.lastIndexOf(0x22, reader.at - 1) + 1, kind: 'string' });
      const isString = reader.peek() === 'string';
      isSigned ||= isString && SIGNATURE.test(name) && reader.bytes[reader.at + 1] !== 0x22;
      if (isString && name === 'type' && !isFree) type = reader.readString();
      // A name that is itself free text must not reach an error or a log.
      else this.value(isFree ? path : path === '' ? name : `${path}.${name}`, name, isFree);
    }
    if (isSigned && REASONING.test(type)) places.length = first;
    else if (!isFree && (BINARY.test(type) || own.endsWith('audio'))) {
      const isBinary = (place: TextPlace): boolean => place.path === `${path}.data` || place.path === `${path}.result`;
      for (const place of places.splice(first)) if (!isBinary(place)) places.push(place);
    }
  }

  private add(path: string, kind: TextPlace['kind']): void {
    const start = this.reader.at;
    this.reader.skipValue();
    this.places.push({ path, start, end: this.reader.at, kind });
  }
}
