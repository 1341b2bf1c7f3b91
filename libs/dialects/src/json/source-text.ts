/** The number of bytes at the start of a text that are always decoded. */
const HEAD_SIZE = 48;

/** Matches whole characters and whole escapes in the latin1 form of a JSON string. */
const WHOLE_ESCAPES = /^(?:[^\\]|\\u.{4}|\\[^u])*/;

/**
 * A long text that is still in the JSON form in which the client sent it. Translation copies such a text to the
 * provider's body, which is several times cheaper than decoding it and encoding it again. It is never blank.
 */
export class SourceText {
  private constructor(
    /** Each piece is either a decoded string, or the bytes between the quotes of a JSON string. */
    readonly pieces: readonly (Buffer | string)[],
    /** The first few characters. */
    readonly head: string,
  ) {}

  /** `json` holds the bytes between the quotes of a valid JSON string, and must be longer than `HEAD_SIZE`. */
  static of(json: Buffer): LazyText {
    let end = HEAD_SIZE;
    while (((json[end] as number) & 0xc0) === 0x80) end--;
    const head = decode(json, WHOLE_ESCAPES.exec(json.toString('latin1', 0, end))?.[0].length);
    return /\S/.test(head) ? new SourceText([json], head) : decode(json);
  }

  /** Works as `Array.join` does, without decoding any of the texts. */
  static join(texts: readonly LazyText[], separator = ''): LazyText {
    if (texts.length === 1) return texts[0] as LazyText;
    if (texts.every((text) => typeof text === 'string')) return texts.join(separator);
    const pieces = texts.flatMap((text) => [separator, ...(typeof text === 'string' ? [text] : text.pieces)]);
    return new SourceText(pieces.slice(1), headOf(texts[0] as LazyText));
  }

  toString(): string {
    return this.pieces.map((piece) => (typeof piece === 'string' ? piece : decode(piece))).join('');
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A text that may not have been decoded. `String` decodes it. */
export type LazyText = string | SourceText;

export function isText(value: unknown): value is LazyText {
  return typeof value === 'string' || value instanceof SourceText;
}

/** Returns true if the text has nothing but white space. */
export function isBlank(text: LazyText): boolean {
  return typeof text === 'string' && !/\S/.test(text);
}

/** Works as `String.startsWith` does, and decodes the text only if its head leaves the result open. */
export function startsWith(text: LazyText, prefix: string): boolean {
  return prefix.startsWith(headOf(text).slice(0, prefix.length)) && String(text).startsWith(prefix);
}

function headOf(text: LazyText): string {
  return typeof text === 'string' ? text : text.head;
}

function decode(json: Buffer, end = json.length): string {
  const text = json.toString('utf8', 0, end);
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}
