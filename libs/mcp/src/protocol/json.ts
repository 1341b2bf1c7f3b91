import { invalidRequest } from '@sluice/core';
import { JsonReader, fromLatin1, quote, toLatin1, type JsonType } from '@sluice/dialects';

/** Opening a value makes an object for each of its entries, and millions of them would hold the event loop. */
const MAX_ENTRIES = 100_000;

/** A JSON text that all the values in it share. */
class Source {
  private text: string | undefined = undefined;

  constructor(readonly reader: JsonReader) {}

  /** Returns the reader, at the start of a value. */
  from(start: number): JsonReader {
    this.reader.at = start;
    return this.reader;
  }

  latin1(start: number, end: number): string {
    return (this.text ??= this.reader.bytes.toString('latin1')).slice(start, end);
  }
}

/**
 * A JSON value that can be read and edited in parts. A part that is never changed keeps its bytes, so a tool's arguments
 * and results are not parsed, and no number in them is rounded.
 */
export class Json {
  /** True if the object had two members with one name. Only the last of them is kept. */
  hasDuplicates = false;
  private opened: Map<string, Json> | Json[] | undefined = undefined;
  private isEdited = false;

  /** A value that was built has no `source`. It is then `opened` from the start, or has its text in `literal`. */
  private constructor(
    readonly type: JsonType,
    private readonly source: Source | undefined,
    private readonly start = 0,
    private end = 0,
    private readonly literal = '',
  ) {}

  /** Throws a `JsonSyntaxError` if the bytes are not one JSON value. */
  static parse(bytes: Buffer): Json {
    const reader = new JsonReader(bytes);
    const json = new Json(reader.peek(), new Source(reader), reader.at);
    if (json.type === 'object') json.opened = json.readMembers();
    else reader.skipValue();
    json.end = reader.at;
    reader.close();
    return json;
  }

  /** Takes the text of an object that is known to be valid. The text is not read unless the object is opened. */
  static ofText(text: string): Json {
    return new Json('object', undefined, 0, 0, toLatin1(text));
  }

  /** Builds a value, which may contain `Json` values. Members that are `undefined` are left out. */
  static of(value: unknown): Json {
    if (value instanceof Json) return value;
    if (typeof value === 'string') return new Json('string', undefined, 0, 0, toLatin1(quote(value)));
    if (typeof value !== 'object' || value === null)
      return new Json(value === null ? 'null' : (typeof value as JsonType), undefined, 0, 0, JSON.stringify(value));
    const json = new Json(Array.isArray(value) ? 'array' : 'object', undefined);
    json.opened = Array.isArray(value) ? value.map((item) => Json.of(item)) : new Map();
    if (!Array.isArray(value)) for (const [name, member] of Object.entries(value)) json.set(name, member);
    return json;
  }

  /** The members of an object. Any other value has none. */
  get members(): ReadonlyMap<string, Json> {
    return this.type === 'object' ? ((this.opened ??= this.readMembers()) as Map<string, Json>) : new Map();
  }

  /** The items of an array. Any other value has none. */
  get items(): readonly Json[] {
    if (this.type !== 'array') return [];
    if (this.opened === undefined) {
      const [reader, items] = [(this.source as Source).from(this.start), [] as Json[]];
      for (let more = reader.openArray(); more; more = reader.nextItem())
        items.push(this.readNext(reader, items.length));
      this.opened = items;
    }
    return this.opened as Json[];
  }

  get string(): string | undefined {
    if (this.type !== 'string') return undefined;
    if (this.source !== undefined) return this.source.from(this.start).readString();
    return this.literal.includes('\\') ? (this.value as string) : fromLatin1(this.literal.slice(1, -1));
  }

  get value(): unknown {
    return JSON.parse(this.toString()) as unknown;
  }

  /** The JSON text in latin1, with one character for each byte of its UTF-8. */
  get latin1(): string {
    const { opened, source } = this;
    if (source !== undefined && this.isUnchanged) return source.latin1(this.start, this.end);
    if (opened === undefined) return this.literal;
    if (Array.isArray(opened)) return `[${opened.map(({ latin1 }) => latin1).join()}]`;
    let text = '';
    for (const [name, { latin1 }] of opened) text += `${text && ','}${toLatin1(quote(name))}:${latin1}`;
    return `{${text}}`;
  }

  get(name: string): Json | undefined {
    return this.type === 'object' ? this.members.get(name) : undefined;
  }

  /** Sets a member of an object, or removes it if `value` is `undefined`. Any other value stays as it is. */
  set(name: string, value: unknown): this {
    if (this.type !== 'object') return this;
    const members = this.members as Map<string, Json>;
    if (value === undefined) this.isEdited = members.delete(name) || this.isEdited;
    else {
      members.set(name, Json.of(value));
      this.isEdited = true;
    }
    return this;
  }

  /** Returns the member `name`, which is first made an empty object unless it is an object. */
  object(name: string): Json {
    if (this.get(name)?.type !== 'object') this.set(name, {});
    return this.get(name) ?? Json.of({});
  }

  /** Returns a copy that shares nothing with this value. */
  copy(): Json {
    return Json.parse(Buffer.from(this.latin1, 'latin1'));
  }

  toBuffer(): Buffer {
    const bytes = this.isUnchanged ? this.source?.reader.bytes : undefined;
    if (bytes === undefined) return Buffer.from(this.latin1, 'latin1');
    return this.end - this.start === bytes.length ? bytes : bytes.subarray(this.start, this.end);
  }

  toString(): string {
    return fromLatin1(this.latin1);
  }

  /** An object with duplicates is written anew, so that its reader gets the members that the gateway saw. */
  private get isUnchanged(): boolean {
    if (this.isEdited || this.hasDuplicates) return false;
    if (this.opened !== undefined) for (const inner of this.opened.values()) if (!inner.isUnchanged) return false;
    return true;
  }

  private readMembers(): Map<string, Json> {
    if (this.source === undefined) return this.copy().members as Map<string, Json>;
    const [reader, members] = [this.source.from(this.start), new Map<string, Json>()];
    for (let more = reader.openObject(), count = 0; more; more = reader.nextMember()) {
      const name = reader.readName();
      this.hasDuplicates ||= members.has(name);
      members.set(name, this.readNext(reader, count++));
    }
    return members;
  }

  private readNext(reader: JsonReader, count: number): Json {
    if (count >= MAX_ENTRIES)
      throw invalidRequest('invalid_message', `A part of an MCP message is over the limit of ${MAX_ENTRIES} entries.`);
    const type = reader.peek();
    const start = reader.at;
    reader.skipValue();
    return new Json(type, this.source, start, reader.at);
  }
}
