import { JsonReader } from './json-reader';
import { isObject, parseObject, type JsonObject } from './json-value';
import { isText, type LazyText } from './source-text';

/** A JSON value kept as text on one line. Parsing it would round large integers and reorder keys that are numbers. */
export class RawJson {
  constructor(readonly text: string) {}

  static of(value: unknown): RawJson {
    return value instanceof RawJson ? value : new RawJson(JSON.stringify(value));
  }

  /** Returns `undefined` if the text is not exactly one JSON object. */
  static ofObjectText(text: string): RawJson | undefined {
    try {
      const reader = new JsonReader(Buffer.from(text));
      if (reader.peek() !== 'object') return undefined;
      const raw = readRaw(reader);
      reader.close();
      return raw;
    } catch {
      return undefined;
    }
  }
}

/** In every dialect, an object under one of these names is a schema or a tool call's arguments. */
const RAW_NAMES = new Set(['parameters', 'input_schema', 'schema', 'input', 'args', 'arguments']);
const MAX_LABEL_LENGTH = 24;
const HAS_RAW = new RegExp(`"(?:${[...RAW_NAMES].join('|')})"\\s*:\\s*\\{`);

/** Parses a JSON object, keeping its schemas and arguments as `RawJson`. Returns `undefined` for any other text. */
export function parseKeepingRaw(text: string, isChecked = false): JsonObject | undefined {
  if (!HAS_RAW.test(text)) return isChecked ? (JSON.parse(text) as JsonObject) : parseObject(text);
  try {
    const reader = new JsonReader(Buffer.from(text));
    const value = build(reader, rawMember);
    reader.close();
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the value of a member if it is kept as `RawJson`, and otherwise leaves it unread. */
export function rawMember(reader: JsonReader, name: string): RawJson | undefined {
  return RAW_NAMES.has(name) && reader.peek() === 'object' ? readRaw(reader) : undefined;
}

/**
 * Parses the next value. `take` gets each value and its member's name first, and may read that value in its own way.
 */
export function build(reader: JsonReader, take: (reader: JsonReader, name: string) => unknown, name = ''): unknown {
  const taken = take(reader, name);
  if (taken !== undefined) return taken;
  const type = reader.peek();
  if (type === 'array') {
    const items: unknown[] = [];
    for (let more = reader.openArray(); more; more = reader.nextItem()) items.push(build(reader, take));
    return items;
  }
  if (type !== 'object') return reader.readValue();
  const object: Record<string, unknown> = {};
  for (let more = reader.openObject(); more; more = reader.nextMember()) {
    const member = reader.readName();
    const value = build(reader, take, member);
    if (member !== '__proto__') object[member] = value;
  }
  return object;
}

/** Reads the next value as JSON text, without the white space between its tokens. */
export function readRaw(reader: JsonReader): RawJson {
  reader.nextByte();
  const { at: start, spaces } = reader;
  reader.skipValue();
  if (reader.spaces === spaces) return new RawJson(reader.bytes.toString('utf8', start, reader.at));
  const compact = Buffer.allocUnsafe(reader.at - start);
  let length = 0;
  let inString = false;
  for (let at = start; at < reader.at; at++) {
    const byte = reader.bytes[at] as number;
    if (byte > 0x20 || inString) compact[length++] = byte;
    if (byte === 0x5c) compact[length++] = reader.bytes[++at] as number;
    else if (byte === 0x22) inString = !inString;
  }
  return new RawJson(compact.toString('utf8', 0, length));
}

/** Works as `JSON.stringify` does, except that `RawJson` is written verbatim and a `Map` is written as an object. */
export function writeJson(value: unknown): string {
  return writeJsonWith(value, JSON.stringify);
}

/** Works as `JSON.stringify` does, but faster for the names and labels that make up most of a body's strings. */
export function quote(text: string): string {
  if (text.length > MAX_LABEL_LENGTH) return JSON.stringify(text);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 0x20 || code > 0x7e || code === 0x22 || code === 0x5c) return JSON.stringify(text);
  }
  return `"${text}"`;
}

/** Works as `writeJson` does, with a custom writer for string values. */
export function writeJsonWith(value: unknown, writeString: (text: LazyText) => string): string {
  if (isText(value)) return writeString(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (value instanceof RawJson) return value.text;
  let text = '';
  let separator = '';
  if (Array.isArray(value)) {
    for (const item of value) {
      text += separator + writeJsonWith(item, writeString);
      separator = ',';
    }
    return `[${text}]`;
  }
  for (const [name, member] of value instanceof Map ? (value as Map<string, unknown>) : Object.entries(value)) {
    if (member === undefined) continue;
    text += `${separator}${quote(name)}:${writeJsonWith(member, writeString)}`;
    separator = ',';
  }
  return `{${text}}`;
}
