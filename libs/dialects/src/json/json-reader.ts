import type { BodyHints } from './body-hints';
import { JsonSyntaxError, isDigit, literalEnd, longStringEnd, numberEnd, stringEnd, unexpected } from './json-tokens';
import { LONG_CONTAINER, LONG_STRING, type LongValues } from './long-values';
import { SHORT_STRING, shortString } from './short-strings';

export const MAX_DEPTH = 256;

/** The size of the largest value that `readValue` parses. */
const MAX_BUILT_SIZE = 2 ** 20;

/** The error for JSON that may be valid but exceeds a limit. The message completes "The body is ...". */
export class JsonLimitError extends JsonSyntaxError {}

export type JsonType = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** A string shorter than this always counts as text, and never as media. */
const SHORTEST_MEDIA = 256;

/** In a body of at least this size, strings are skipped eight bytes at a time. */
export const LONG_TEXT = 1024;

/**
 * Walks JSON in UTF-8 bytes without parsing it into objects. The reader accepts exactly what `JSON.parse` does, down to
 * `MAX_DEPTH`, and throws `JsonSyntaxError` at anything else.
 *
 *     for (let more = reader.openObject(); more; more = reader.nextMember()) {
 *       const name = reader.readName();
 *       reader.skipValue();
 *     }
 */
export class JsonReader {
  at: number;
  /**
   * True if a skipped long string may be media: it starts with `data:`, or is named `data`, `file_data` or `result`.
   */
  sawMedia = false;
  /** The offset of the last skipped string that starts like reasoning that the gateway encoded, or -1. */
  lastEncodedReasoning = -1;
  /** True if a skipped member may be named `file_id` or `file_ids`. */
  sawFileId = false;
  /** The approximate number of values read: one for each object or array, plus one for each comma. */
  values = 0;
  /** If set, the hints are told of every member that is skipped. */
  hints: BodyHints | undefined = undefined;
  /** The long values that have been skipped. Only a first scan, which is one that has `hints`, records them. */
  longValues: LongValues | undefined = undefined;
  /** The number of bytes of white space that have been skipped between tokens. */
  spaces = 0;
  private depth = 0;
  private readonly view: DataView | undefined;

  /** `known` holds the long values that an earlier scan of the same bytes found, which are not read again to be skipped. */
  constructor(
    readonly bytes: Buffer,
    private readonly known?: LongValues,
  ) {
    this.view = bytes.length < LONG_TEXT ? undefined : new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
  }

  /** Returns the type of the next value, and moves `at` to its start. */
  peek(): JsonType {
    const byte = this.nextByte();
    if (byte === QUOTE) return 'string';
    if (byte === OPEN_BRACE) return 'object';
    if (byte === OPEN_BRACKET) return 'array';
    if (byte === 0x2d || isDigit(byte)) return 'number';
    if (byte === 0x74 || byte === 0x66) return 'boolean';
    if (byte === 0x6e) return 'null';
    throw unexpected(this.bytes, this.at, 'a value');
  }

  /** Enters an object. Returns true if the object has a member. */
  openObject(): boolean {
    return this.open(OPEN_BRACE, CLOSE_BRACE);
  }

  nextMember(): boolean {
    return this.next(CLOSE_BRACE);
  }

  /** Enters an array. Returns true if the array has an item. */
  openArray(): boolean {
    return this.open(OPEN_BRACKET, CLOSE_BRACKET);
  }

  nextItem(): boolean {
    return this.next(CLOSE_BRACKET);
  }

  /** Reads a member's name and its colon. */
  readName(): string {
    if (this.nextByte() !== QUOTE) throw unexpected(this.bytes, this.at, 'a name in double quotes');
    const name = this.readString();
    this.expect(COLON);
    return name;
  }

  /** Reads the string that `peek` has just found. */
  readString(): string {
    const { bytes } = this;
    const start = this.at;
    const end = (this.at = this.stringEnd(start + 1));
    const short = end - start - 2 <= SHORT_STRING ? shortString(bytes, start + 1, end - 1) : undefined;
    if (short !== undefined) return short;
    const text = bytes.toString('utf8', start + 1, end - 1);
    return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
  }

  /** Parses the next value, which must be small. */
  readValue(): unknown {
    if (this.peek() === 'string') return this.readString();
    const start = this.at;
    this.skipValue();
    if (this.at - start > MAX_BUILT_SIZE) throw new JsonLimitError('over the limit of 1MiB in one field', start);
    return JSON.parse(this.bytes.toString('utf8', start, this.at));
  }

  skipValue(): void {
    switch (this.peek()) {
      case 'string':
        return this.skipString();
      case 'object':
      case 'array':
        return this.skipContainer();
      case 'number':
        this.at = numberEnd(this.bytes, this.at);
        return;
      case 'boolean':
        this.at = literalEnd(this.bytes, this.at, this.bytes[this.at] === 0x74 ? 'true' : 'false');
        return;
      case 'null':
        this.at = literalEnd(this.bytes, this.at, 'null');
    }
  }

  /** Checks that only white space is left. */
  close(): void {
    if (this.nextByte() !== -1) throw unexpected(this.bytes, this.at, 'the end of the text');
  }

  /** Skips white space, and returns the byte at `at`, or -1 at the end. */
  nextByte(): number {
    const { bytes } = this;
    for (; this.at < bytes.length; this.at++) {
      const byte = bytes[this.at] as number;
      if (byte > 0x20 || (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return byte;
      this.spaces++;
    }
    return -1;
  }

  private skipContainer(): void {
    const start = this.at;
    const end = this.known?.ends.get(start);
    if (end !== undefined) this.at = end;
    else if (this.bytes[start] === OPEN_BRACE) this.skipObject();
    else for (let more = this.openArray(); more; more = this.nextItem()) this.skipValue();
    if (this.at - start >= LONG_CONTAINER) this.recordLong(start);
  }

  private recordLong(start: number): void {
    if (this.hints === undefined) return;
    const long = (this.longValues ??= { ends: new Map(), stringSize: 0 });
    long.ends.set(start, this.at);
    if (this.bytes[start] === QUOTE) long.stringSize += this.at - start;
  }

  private skipObject(): void {
    const { bytes, hints } = this;
    let flags = 0;
    for (let more = this.openObject(); more; more = this.nextMember()) {
      if (this.nextByte() !== QUOTE) throw unexpected(bytes, this.at, 'a name in double quotes');
      const name = this.at;
      this.skipName();
      const nameLength = this.at - name - 2;
      this.expect(COLON);
      this.nextByte();
      const value = this.at;
      this.skipValue();
      if (this.at - name > SHORTEST_MEDIA) this.sawMedia ||= isMediaName(bytes, name + 1);
      if (hints !== undefined) flags |= hints.member(bytes, name, nameLength, value, this.at);
    }
    if (flags !== 0) hints?.object(flags);
  }

  private skipName(): void {
    const { bytes } = this;
    const start = this.at + 1;
    const end = (this.at = stringEnd(bytes, start));
    if (end - start < 8) return;
    this.sawFileId ||= bytes[start + 4] === 0x5f && ((bytes[start] as number) | 0x20) === 0x66;
    // A name that contains an escape could decode to anything.
    for (let at = end - start > 12 ? start : end; at < end; at++) this.sawFileId ||= bytes[at] === 0x5c;
  }

  private skipString(): void {
    const start = this.at + 1;
    this.at = this.known?.ends.get(this.at) ?? this.stringEnd(start);
    if (this.at - start >= LONG_STRING) this.recordLong(start - 1);
    if (this.bytes[start + 6] === 0x2e && this.bytes.toString('latin1', start, start + 9) === 'sluice.1.') {
      this.lastEncodedReasoning = start - 1;
    }
    if (this.at - start > SHORTEST_MEDIA && this.bytes[start + 4] === COLON)
      this.sawMedia ||= this.bytes.toString('latin1', start, start + 4) === 'data';
  }

  private stringEnd(start: number): number {
    return this.view === undefined ? stringEnd(this.bytes, start) : longStringEnd(this.bytes, this.view, start);
  }

  private open(opener: number, closer: number): boolean {
    this.expect(opener);
    this.values++;
    if (this.depth === MAX_DEPTH) throw new JsonLimitError(`nested deeper than ${MAX_DEPTH} levels`, this.at - 1);
    if (this.nextByte() === closer) {
      this.at++;
      return false;
    }
    this.depth++;
    return true;
  }

  private next(closer: number): boolean {
    const byte = this.nextByte();
    if (byte !== COMMA && byte !== closer) {
      throw unexpected(this.bytes, this.at, `"," or "${String.fromCharCode(closer)}"`);
    }
    this.at++;
    if (byte === closer) this.depth--;
    else this.values++;
    return byte === COMMA;
  }

  private expect(byte: number): void {
    if (this.nextByte() !== byte) throw unexpected(this.bytes, this.at, `"${String.fromCharCode(byte)}"`);
    this.at++;
  }
}

/**
 * Returns true if the name may be `data`, `file_data` or `result`. Bytes are compared directly, because this runs for
 * every long value of every request.
 */
function isMediaName(bytes: Buffer, at: number): boolean {
  if (bytes[at] === 0x64) return bytes[at + 1] === 0x61 && bytes[at + 4] === QUOTE;
  if (bytes[at] === 0x66) return bytes[at + 5] === 0x64 && bytes[at + 9] === QUOTE;
  return bytes[at] === 0x72 && bytes[at + 3] === 0x75 && bytes[at + 6] === QUOTE;
}
