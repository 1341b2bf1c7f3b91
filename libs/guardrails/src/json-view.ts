/**
 * The role of a run of the text. An `escape` represents one character of a string, and a `scalar` is a number or a
 * literal.
 */
type RunKind = 'plain' | 'structure' | 'scalar' | 'string' | 'escape';

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const ESCAPES: Readonly<Record<string, string | undefined>> = {
  '"': '"',
  '\\': '\\',
  '/': '/',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
};
const UNICODE_ESCAPE = /^\\u[\da-fA-F]{4}$/;
const HALF_ESCAPE = /^\\(?:u[\da-fA-F]{0,3})?$/;
const SCALAR = /^(?:-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)$/;
const MAX_SCALAR = 64;
const IS_STRUCTURE = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(' \t\r\n,:"{}[]'.includes(String.fromCharCode(code))),
);

/**
 * A view of a text that may itself be JSON, such as tool arguments, tool results and structured output. Detectors see
 * strings with their escapes decoded, and replacing a match keeps the JSON valid. Any other text is seen unchanged.
 */
export class JsonView {
  /** The original text, which has been output up to `given` and split into runs up to `parsed`. */
  private raw = '';
  private given = 0;
  private parsed = 0;
  private kinds: RunKind[] = [];
  private sizes: number[] = [];
  private taken = 0;
  private state: 'start' | 'plain' | 'between' | 'string' = 'start';
  private depth = 0;
  /** The current scalar. A scalar is output whole, since it must become a string if any part of it is replaced. */
  private scalar = '';
  private isScalarChanged = false;

  /** True if no object or array is open, and no text other than JSON has been seen. */
  get isComplete(): boolean {
    return this.state === 'start';
  }

  /** Adds a piece, and returns its decoded text. */
  push(piece: string, isFinal: boolean): string {
    const raw = (this.raw = this.raw.slice(this.given) + piece);
    this.parsed -= this.given;
    if (this.taken > 0) [this.kinds, this.sizes] = [this.kinds.slice(this.taken), this.sizes.slice(this.taken)];
    this.given = this.taken = 0;
    let decoded = '';
    let from = this.parsed;
    while (this.parsed < raw.length) {
      const at = this.parsed;
      if (this.state !== 'string') this.outside(raw, at, isFinal);
      else if (raw.charCodeAt(at) !== BACKSLASH) this.inString(raw, at);
      else {
        const character = this.escape(raw, at, isFinal);
        if (character !== undefined) {
          decoded += raw.slice(from, at) + character;
          from = this.parsed;
        }
      }
      if (this.parsed === at) break;
    }
    return decoded + raw.slice(from, this.parsed);
  }

  /** Returns the next `length` decoded characters in their original form. */
  keep(length: number): string {
    let kept = '';
    let from = this.given;
    for (let left = length; left > 0;) {
      const { taken, given } = this;
      const isSplit = this.kinds[taken] === 'scalar' && (this.isInScalar || (this.sizes[taken] as number) > left);
      left -= this.take(left);
      if (!isSplit) continue;
      kept += this.raw.slice(from, given) + this.addToScalar(this.raw.slice(given, this.given), this.taken > taken);
      from = this.given;
    }
    return kept + this.raw.slice(from, this.given);
  }

  /** Replaces the next `length` decoded characters with `replacement`, once in each JSON value that they span. */
  replace(length: number, replacement: string): string {
    let written = '';
    let last: RunKind | undefined;
    for (let left = length; left > 0;) {
      const { taken, given } = this;
      const kind = this.kinds[taken] === 'escape' ? 'string' : (this.kinds[taken] as RunKind);
      left -= this.take(left);
      if (kind === 'structure') written += this.raw.slice(given, this.given);
      else if (kind === 'scalar') {
        this.isScalarChanged = true;
        written += this.addToScalar(replacement, this.taken > taken);
      } else if (kind !== last) written += kind === 'string' ? JSON.stringify(replacement).slice(1, -1) : replacement;
      last = kind;
    }
    return written;
  }

  private get isInScalar(): boolean {
    return this.scalar !== '' || this.isScalarChanged;
  }

  private addToScalar(text: string, isLast: boolean): string {
    this.scalar += text;
    if (!isLast) return '';
    const whole = this.isScalarChanged ? JSON.stringify(this.scalar) : this.scalar;
    [this.scalar, this.isScalarChanged] = ['', false];
    return whole;
  }

  /** Consumes up to `most` decoded characters of the next run, and returns how many it consumed. */
  private take(most: number): number {
    const size = this.sizes[this.taken] as number;
    const isEscape = this.kinds[this.taken] === 'escape';
    const part = isEscape ? size : Math.min(size, most);
    this.given += part;
    if (part === size) this.taken++;
    else this.sizes[this.taken] = size - part;
    return isEscape ? 1 : part;
  }

  private add(kind: RunKind, end: number): void {
    this.kinds.push(kind);
    this.sizes.push(end - this.parsed);
    this.parsed = end;
  }

  /** Parses one run outside a string. An unfinished word is left for the next piece. */
  private outside(raw: string, at: number, isFinal: boolean): void {
    if (this.state === 'start') {
      const spaces = raw.charCodeAt(at) > 0x20 ? 0 : raw.slice(at).search(/[^\0- ]/);
      if (spaces !== 0) return this.add('plain', spaces === -1 ? raw.length : at + spaces);
      this.state = raw[at] === '{' || raw[at] === '[' ? 'between' : 'plain';
    }
    if (this.state === 'plain') return this.add('plain', raw.length);
    if (IS_STRUCTURE[raw.charCodeAt(at)] === 1) return this.structure(raw, at);
    let end = at;
    // Until the text is final, the scalar's length is bounded. A replacement in a longer number breaks the JSON.
    const most = isFinal ? Infinity : MAX_SCALAR;
    while (end < raw.length && end - at < most && IS_STRUCTURE[raw.charCodeAt(end)] !== 1) end++;
    if (end < raw.length || isFinal) this.add(SCALAR.test(raw.slice(at, end)) ? 'scalar' : 'plain', end);
  }

  private structure(raw: string, at: number): void {
    let end = at;
    while (this.state === 'between' && end < raw.length && IS_STRUCTURE[raw.charCodeAt(end)] === 1) {
      const character = raw[end++];
      if (character === '"') this.state = 'string';
      else if (character === '{' || character === '[') this.depth++;
      else if ((character === '}' || character === ']') && --this.depth === 0) this.state = 'start';
    }
    this.add('structure', end);
  }

  private inString(raw: string, at: number): void {
    let end = at;
    while (end < raw.length && raw.charCodeAt(end) !== QUOTE && raw.charCodeAt(end) !== BACKSLASH) end++;
    if (end > at) return this.add('string', end);
    this.state = 'between';
    this.add('structure', at + 1);
  }

  /**
   * Parses an escape, and returns its character if it is complete and valid. An unfinished escape is left for the next
   * piece.
   */
  private escape(raw: string, at: number, isFinal: boolean): string | undefined {
    const short = ESCAPES[raw.charAt(at + 1)];
    const long = short === undefined ? raw.slice(at, at + 6) : '';
    if (short !== undefined || UNICODE_ESCAPE.test(long)) {
      this.add('escape', at + (long.length || 2));
      return short ?? String.fromCharCode(parseInt(long.slice(2), 16));
    }
    if (isFinal || !HALF_ESCAPE.test(long)) this.add('string', at + 1);
    return undefined;
  }
}
