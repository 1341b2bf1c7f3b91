/** A range of text that a detector found. */
export interface Match {
  readonly start: number;
  readonly end: number;
}

/** The number of characters before a match that a detector may look at. */
export const CONTEXT = 64;

/**
 * The result of one step of a search. Every match that starts before `next` has been found, and the next step begins
 * there.
 */
export interface Search {
  readonly matches: readonly Match[];
  readonly next: number;
}

/**
 * Finds one kind of sensitive data in a text that may still be growing. The matches must not depend on how the text was
 * split, and only a bounded tail may be left undecided.
 */
export interface Detector {
  readonly kind: string;
  readonly replacement: string;
  /** The minimum length of a match. */
  readonly shortest: number;
  /**
   * Simple patterns, as `ClueAutomaton` takes them, one of which ends inside every match or the candidate around it.
   * Most texts are ruled out by these alone.
   */
  readonly clues?: readonly RegExp[];
  /** Returns the first offset at which the text so far could be the start of an unfinished match. Set with `clues`. */
  readonly openFrom?: (text: string) => number;
  /** Searches `text`, which starts at `offset` in the whole text. All other positions are relative to `text`. */
  search(text: string, from: number, isFinal: boolean, offset: number): Search;
}

/** The definition of a built-in detector. */
export interface DetectorSpec extends Required<Pick<Detector, 'kind' | 'replacement' | 'clues' | 'openFrom'>> {
  /** A global pattern in which every repetition is bounded, so that a search takes linear time. */
  readonly candidate: RegExp;
  /** Returns the part of a candidate that is a real match, if any. */
  readonly check?: (found: RegExpExecArray, text: string) => Match | undefined;
}

/** The length of the shortest e-mail address. Every other candidate is longer. */
const SHORTEST = 6;

export function detectorOf({ kind, replacement, candidate, clues, openFrom, check = whole }: DetectorSpec): Detector {
  const search = (text: string, from: number, isFinal: boolean): Search => {
    const limit = isFinal ? text.length : openFrom(text);
    const matches: Match[] = [];
    let next = from;
    while (next < limit) {
      candidate.lastIndex = next;
      const found = candidate.exec(text);
      if (found === null || found.index >= limit) break;
      const match = check(found, text);
      if (match !== undefined) matches.push(match);
      next = match?.end ?? found.index + 1;
    }
    return { matches, next: Math.max(next, limit) };
  };
  return { kind, replacement, shortest: SHORTEST, clues, openFrom, search };
}

export function whole({ index, 0: found }: RegExpExecArray): Match {
  return { start: index, end: index + found.length };
}

/** Returns an `openFrom` for matches that are one unbroken run of these characters, no longer than `most`. */
export function trailingRun(characters: RegExp, most: number): DetectorSpec['openFrom'] {
  let table: Uint8Array | undefined;
  return (text) => {
    table ??= Uint8Array.from({ length: 0x530 }, (_, code) => Number(characters.test(String.fromCharCode(code))));
    let at = text.length;
    while (at > 0 && text.length - at < most && table[text.charCodeAt(at - 1)] === 1) at--;
    return at;
  };
}

/**
 * Returns an `openFrom` for short matches made of these characters. `partial` must be global, end in `$`, and match any
 * prefix of a match.
 */
export function trailingPart(partial: RegExp, characters: RegExp, most: number): DetectorSpec['openFrom'] {
  const runFrom = trailingRun(characters, most);
  return (text) => {
    partial.lastIndex = runFrom(text);
    if (partial.lastIndex === text.length) return text.length;
    return partial.exec(text)?.index ?? text.length;
  };
}

/**
 * Returns a lookbehind that rejects any of these characters, unless the character is the letter of a literal `\n`, `\r`
 * or `\t`.
 */
export function notAfter(characters: string): string {
  return `(?<![${characters}](?<!\\\\[nrt]))`;
}
