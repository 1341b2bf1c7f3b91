import { JsonReader, fromLatin1, toLatin1, type JsonType } from '@sluice/dialects';

/**
 * A JSON value that can be read and edited in parts. A part that is never opened keeps its bytes, so a tool's arguments
 * and results are not parsed, and no number in them is rounded.
 */
export class Json {
  /** True if the object had two members with one name. Only the last of them is kept. */
  hasDuplicates = false;
  private opened: Map<string, Json> | Json[] | undefined = undefined;

  private constructor(
    readonly type: JsonType,
    private readonly bytes?: Buffer,
  ) {}

  /** Throws a `JsonSyntaxError` if the bytes are not one JSON value. */
  static parse(bytes: Buffer): Json {
    const reader = new JsonReader(bytes);
    const json = new Json(reader.peek(), bytes.subarray(reader.at));
    if (json.type === 'object') json.opened = json.readMembers(reader);
    else reader.skipValue();
    reader.close();
    return json;
  }

  /** Builds a value, which may contain `Json` values. Members that are `undefined` are left out. */
  static of(value: unknown): Json {
    if (value instanceof Json) return value;
    if (typeof value !== 'object' || value === null) return Json.parse(Buffer.from(JSON.stringify(value)));
    const json = new Json(Array.isArray(value) ? 'array' : 'object');
    json.opened = Array.isArray(value)
      ? value.map((item) => Json.of(item))
      : new Map(Object.entries(value).flatMap(([name, item]) => (item === undefined ? [] : [[name, Json.of(item)]])));
    return json;
  }

  /** The members of an object. Any other value has none. */
  get members(): Map<string, Json> {
    if (this.type !== 'object') return new Map();
    return (this.opened ??= this.readMembers(new JsonReader(this.bytes as Buffer))) as Map<string, Json>;
  }

  /** The items of an array. Any other value has none. */
  get items(): Json[] {
    if (this.type !== 'array') return [];
    if (this.opened === undefined) {
      const [reader, items] = [new JsonReader(this.bytes as Buffer), [] as Json[]];
      for (let more = reader.openArray(); more; more = reader.nextItem()) items.push(Json.readNext(reader));
      this.opened = items;
    }
    return this.opened as Json[];
  }

  get string(): string | undefined {
    return this.type === 'string' ? (this.value as string) : undefined;
  }

  get value(): unknown {
    return JSON.parse(this.toString());
  }

  /** The JSON text in latin1, with one character for each byte of its UTF-8. */
  get latin1(): string {
    const { opened } = this;
    if (opened === undefined) return (this.bytes as Buffer).toString('latin1');
    if (Array.isArray(opened)) return `[${opened.map(({ latin1 }) => latin1).join()}]`;
    let text = '';
    for (const [name, { latin1 }] of opened) text += `${text && ','}${toLatin1(JSON.stringify(name))}:${latin1}`;
    return `{${text}}`;
  }

  get(name: string): Json | undefined {
    return this.type === 'object' ? this.members.get(name) : undefined;
  }

  /** Sets a member of an object, or removes it if `value` is `undefined`. */
  set(name: string, value: unknown): this {
    if (value === undefined) this.members.delete(name);
    else this.members.set(name, Json.of(value));
    return this;
  }

  /** Returns the member `name`, which is first made an empty object unless it is an object. */
  object(name: string): Json {
    if (this.get(name)?.type !== 'object') this.set(name, {});
    return this.get(name) ?? Json.of({});
  }

  /** Returns a copy whose edits do not affect this value. */
  copy(): Json {
    return Json.parse(this.toBuffer());
  }

  toBuffer(): Buffer {
    return Buffer.from(this.latin1, 'latin1');
  }

  toString(): string {
    return this.opened === undefined ? (this.bytes as Buffer).toString() : fromLatin1(this.latin1);
  }

  private readMembers(reader: JsonReader): Map<string, Json> {
    const members = new Map<string, Json>();
    for (let more = reader.openObject(); more; more = reader.nextMember()) {
      const name = reader.readName();
      this.hasDuplicates ||= members.has(name);
      members.set(name, Json.readNext(reader));
    }
    return members;
  }

  private static readNext(reader: JsonReader): Json {
    const type = reader.peek();
    const start = reader.at;
    reader.skipValue();
    return new Json(type, reader.bytes.subarray(start, reader.at));
  }
}
