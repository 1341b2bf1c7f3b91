type Place = 'plain' | 'bare' | 'quote' | 'string';

/** A stretch of the text as it was written. */
interface Run {
  raw: string;
  readonly place: Place;
  /** It stands for one character. */
  readonly isEscape: boolean;
}

const IN_STRING = /["\\]/g;
const BETWEEN_STRINGS = /["{}[\]]/g;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/y;
const HALF_ESCAPE = /^\\(?:u[\da-fA-F]{0,3})?$/;

/**
 * A text that may itself be JSON, as tools' arguments, their results and structured answers are. Detectors see its
 * strings with their escapes decoded, and what replaces a match leaves it valid. Any other text is seen as it is.
 */
export class JsonView {
  private runs: Run[] = [];
  private taken = 0;
  private state: 'start' | Exclude<Place, 'quote'> = 'start';
  private depth = 0;
  private halfEscape = '';

  /** Gives the decoded text that this adds. */
  push(piece: string, isFinal: boolean): string {
    const text = this.halfEscape + piece;
    this.halfEscape = '';
    this.runs = this.runs.slice(this.taken);
    this.taken = 0;
    let decoded = '';
    for (let at = 0; at < text.length;) {
      const run = this.state === 'string' ? this.inString(text, at, isFinal) : this.outside(text, at);
      if (run === undefined) break;
      at += run.raw.length;
      decoded += run.isEscape ? (JSON.parse(`"${run.raw}"`) as string) : run.raw;
      this.runs.push(run);
    }
    return decoded;
  }

  /** The next `length` decoded characters, as they were written. */
  keep(length: number): string {
    return this.take(length).reduce((text, { raw }) => text + raw, '');
  }

  /** Puts `replacement` in place of the next `length` decoded characters. */
  replace(length: number, replacement: string): string {
    const parts: { place: Place; raw: string }[] = [];
    for (const { place, raw } of this.take(length)) {
      const last = parts.at(-1);
      if (last?.place === place) last.raw += raw;
      else parts.push({ place, raw });
    }
    const quoted = JSON.stringify(replacement);
    const written = parts.map(({ place, raw }) => {
      if (place === 'string') return quoted.slice(1, -1);
      if (place === 'quote') return raw;
      if (place === 'bare' && (parts.length > 1 || /^-?\d+$/.test(raw)))
        return raw.replace(/[^\s,:{}[\]]+/g, () => quoted);
      return replacement;
    });
    return written.join('');
  }

  private take(length: number): Run[] {
    const taken: Run[] = [];
    for (let left = length; left > 0;) {
      const run = this.runs[this.taken] as Run;
      const size = run.isEscape ? 1 : run.raw.length;
      taken.push(size <= left ? run : { ...run, raw: run.raw.slice(0, left) });
      if (size <= left) this.taken++;
      else run.raw = run.raw.slice(left);
      left -= size;
    }
    return taken;
  }

  private outside(text: string, at: number): Run {
    if (this.state === 'start') {
      const spaces = text.slice(at).search(/\S/);
      if (spaces !== 0) return plainRun(text.slice(at, spaces === -1 ? undefined : at + spaces), 'plain');
      this.state = text[at] === '{' || text[at] === '[' ? 'bare' : 'plain';
    }
    if (this.state === 'plain') return plainRun(text.slice(at), 'plain');
    const end = nextOf(BETWEEN_STRINGS, text, at);
    if (end > at) return plainRun(text.slice(at, end), 'bare');
    const character = text.charAt(at);
    if (character === '"') this.state = 'string';
    else if (character === '{' || character === '[') this.depth++;
    else if (--this.depth === 0) this.state = 'start';
    return plainRun(character, character === '"' ? 'quote' : 'bare');
  }

  /** `undefined` at an escape whose end has yet to come. */
  private inString(text: string, at: number, isFinal: boolean): Run | undefined {
    const end = nextOf(IN_STRING, text, at);
    if (end > at) return plainRun(text.slice(at, end), 'string');
    if (text[at] === '"') {
      this.state = 'bare';
      return plainRun('"', 'quote');
    }
    ESCAPE.lastIndex = at;
    if (ESCAPE.test(text)) return { raw: text.slice(at, ESCAPE.lastIndex), place: 'string', isEscape: true };
    if (isFinal || !HALF_ESCAPE.test(text.slice(at, at + 6))) return plainRun('\\', 'string');
    this.halfEscape = text.slice(at);
    return undefined;
  }
}

function plainRun(raw: string, place: Place): Run {
  return { raw, place, isEscape: false };
}

function nextOf(characters: RegExp, text: string, at: number): number {
  characters.lastIndex = at;
  return characters.test(text) ? characters.lastIndex - 1 : text.length;
}
