/** What a stretch of the text is. An `escape` stands for one character of a string, and a `scalar` is a number or a literal. */
type Place = 'plain' | 'structure' | 'scalar' | 'string' | 'escape';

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
 * A text that may itself be JSON, as tools' arguments, their results and structured answers are. Detectors see its
 * strings with their escapes decoded, and what replaces a match leaves it valid. Any other text is seen as it is.
 */
export class JsonView {
  /** The text as it was written. It has been given out up to `given`, and cut into runs up to `parsed`. */
  private raw = '';
  private given = 0;
  private parsed = 0;
  private places: Place[] = [];
  private sizes: number[] = [];
  private taken = 0;
  private state: 'start' | 'plain' | 'between' | 'string' = 'start';
  private depth = 0;
  /** A scalar goes out whole, since it must become a string if any of it is replaced. */
  private scalar = '';
  private isScalarChanged = false;

  /** No object or array is open, and nothing else has been seen. */
  get isComplete(): boolean {
    return this.state === 'start';
  }

  /** Gives the decoded text that this adds. */
  push(piece: string, isFinal: boolean): string {
    const raw = (this.raw = this.raw.slice(this.given) + piece);
    this.parsed -= this.given;
    if (this.taken > 0) [this.places, this.sizes] = [this.places.slice(this.taken), this.sizes.slice(this.taken)];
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

  /** The next `length` decoded characters, as they were written. */
  keep(length: number): string {
    let kept = '';
    let from = this.given;
    for (let left = length; left > 0;) {
      const { taken, given } = this;
      const isSplit = this.places[taken] === 'scalar' && (this.isInScalar || (this.sizes[taken] as number) > left);
      left -= this.take(left);
      if (!isSplit) continue;
      kept += this.raw.slice(from, given) + this.addToScalar(this.raw.slice(given, this.given), this.taken > taken);
      from = this.given;
    }
    return kept + this.raw.slice(from, this.given);
  }

  /** Puts `replacement` in place of the next `length` decoded characters: once in each value that they reach. */
  replace(length: number, replacement: string): string {
    let written = '';
    let last: Place | undefined;
    for (let left = length; left > 0;) {
      const { taken, given } = this;
      const place = this.places[taken] === 'escape' ? 'string' : (this.places[taken] as Place);
      left -= this.take(left);
      if (place === 'structure') written += this.raw.slice(given, this.given);
      else if (place === 'scalar') {
        this.isScalarChanged = true;
        written += this.addToScalar(replacement, this.taken > taken);
      } else if (place !== last) written += place === 'string' ? JSON.stringify(replacement).slice(1, -1) : replacement;
      last = place;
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

  /** Moves past up to `most` decoded characters of the next run, and gives how many. */
  private take(most: number): number {
    const size = this.sizes[this.taken] as number;
    const isEscape = this.places[this.taken] === 'escape';
    const part = isEscape ? size : Math.min(size, most);
    this.given += part;
    if (part === size) this.taken++;
    else this.sizes[this.taken] = size - part;
    return isEscape ? 1 : part;
  }

  private add(place: Place, end: number): void {
    this.places.push(place);
    this.sizes.push(end - this.parsed);
    this.parsed = end;
  }

  /** It adds nothing at a word whose end has yet to come. */
  private outside(raw: string, at: number, isFinal: boolean): void {
    if (this.state === 'start') {
      const spaces = raw.charCodeAt(at) > 0x20 ? 0 : raw.slice(at).search(/[^\0- ]/);
      if (spaces !== 0) return this.add('plain', spaces === -1 ? raw.length : at + spaces);
      this.state = raw[at] === '{' || raw[at] === '[' ? 'between' : 'plain';
    }
    if (this.state === 'plain') return this.add('plain', raw.length);
    if (IS_STRUCTURE[raw.charCodeAt(at)] === 1) return this.structure(raw, at);
    let end = at;
    // While more may come, what is held back is bounded, though a replacement in a longer number breaks the JSON.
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

  /** Gives its character, if it is a whole and valid one. It adds nothing at one whose end has yet to come. */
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
