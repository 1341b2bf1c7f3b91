/** A stretch of text that a detector found. */
export interface Match {
  readonly start: number;
  readonly end: number;
}

/** How much of the text before a match a detector may look at. */
export const CONTEXT = 64;

/** What one step of a search found, and where the next begins. All that starts before `next` is decided. */
export interface Search {
  readonly matches: readonly Match[];
  readonly next: number;
}

/**
 * Finds one kind of thing in a text that may still be growing. What it finds must not depend on how the text arrived,
 * and it may leave only a bounded tail undecided.
 */
export interface Detector {
  readonly kind: string;
  readonly replacement: string;
  /** No match is shorter. */
  readonly shortest: number;
  /** `offset` is where `text` starts in the whole. Positions are in `text`. */
  search(text: string, from: number, isFinal: boolean, offset: number): Search;
}

/** A built-in kind of thing. */
export interface Shape {
  readonly kind: string;
  readonly replacement: string;
  /** Global, with every repeat bounded, so that a search takes linear time. */
  readonly candidate: RegExp;
  /** Something in or just before every match, which is far quicker to look for. Most texts get no further. */
  readonly hint?: RegExp;
  /** The first place from which the text so far could be the start of a match. */
  readonly openFrom: (text: string) => number;
  /** The part of a candidate that is a match, if any. */
  readonly check?: (found: RegExpExecArray, text: string) => Match | undefined;
}

/** The length of the shortest e-mail address. Every other candidate is longer. */
const SHORTEST = 6;

export function detectorOf({ kind, replacement, candidate, hint, openFrom, check = whole }: Shape): Detector {
  const search = (text: string, from: number, isFinal: boolean): Search => {
    const limit = isFinal ? text.length : openFrom(text);
    const matches: Match[] = [];
    let next = from;
    const mayMatch = next < limit && (hint?.test(text) ?? true);
    while (mayMatch && next < limit) {
      candidate.lastIndex = next;
      const found = candidate.exec(text);
      if (found === null || found.index >= limit) break;
      const match = check(found, text);
      if (match !== undefined) matches.push(match);
      next = match?.end ?? found.index + 1;
    }
    return { matches, next: Math.max(next, limit) };
  };
  return { kind, replacement, shortest: SHORTEST, search };
}

export function whole({ index, 0: found }: RegExpExecArray): Match {
  return { start: index, end: index + found.length };
}

/** For things that are one unbroken run of these characters, no longer than `most`. */
export function trailingRun(characters: RegExp, most: number): Shape['openFrom'] {
  let table: Uint8Array | undefined;
  return (text) => {
    table ??= Uint8Array.from({ length: 0x530 }, (_, code) => Number(characters.test(String.fromCharCode(code))));
    let at = text.length;
    while (at > 0 && text.length - at < most && table[text.charCodeAt(at - 1)] === 1) at--;
    return at;
  };
}

/** For short things. `partial` is global, ends in `$`, and matches any beginning of one, which has only these characters. */
export function trailingPart(partial: RegExp, characters: RegExp, most: number): Shape['openFrom'] {
  const runFrom = trailingRun(characters, most);
  return (text) => {
    partial.lastIndex = runFrom(text);
    return partial.exec(text)?.index ?? text.length;
  };
}

/** The source of a check that none of these characters comes just before, unless it is the letter of a written-out `\n`. */
export function notAfter(characters: string): string {
  return `(?<![${characters}](?<!\\\\[nrt]))`;
}
