import { unsupportedByTarget } from '@sluice/core';

const MAX_SEQUENCES = 64;
const MAX_SEQUENCE_LENGTH = 1024;

/** Throws if the sequences exceed the limits of what the gateway applies. */
export function checkStopSequences(sequences: readonly string[]): void {
  if (sequences.length > MAX_SEQUENCES || sequences.some(({ length }) => length > MAX_SEQUENCE_LENGTH))
    throw unsupportedByTarget(
      `more than ${MAX_SEQUENCES} stop sequences, or one of over ${MAX_SEQUENCE_LENGTH} characters`,
    );
}

/** A stop sequence, with its Knuth-Morris-Pratt table. */
export interface StopPattern {
  readonly text: string;
  readonly table: Uint16Array;
}

/** Prepares the sequences for matching. The longest comes first, and so wins when two end at the same character. */
export function compileStops(sequences: readonly string[]): StopPattern[] {
  checkStopSequences(sequences);
  const sorted = sequences.filter((text) => text !== '').sort((a, b) => b.length - a.length);
  return sorted.map((text) => {
    const pattern = { text, table: new Uint16Array(text.length) };
    for (let i = 1; i < text.length; i++)
      pattern.table[i] = advance(pattern, pattern.table[i - 1] as number, text.charCodeAt(i));
    return pattern;
  });
}

function advance({ text, table }: StopPattern, length: number, code: number): number {
  while (length > 0 && text.charCodeAt(length) !== code) length = table[length - 1] as number;
  return text.charCodeAt(length) === code ? length + 1 : 0;
}

/** Finds the first stop sequence in text that arrives in pieces, in time that is linear in the text. */
export class StopMatcher {
  matched: string | undefined = undefined;
  private held = '';
  /** For each pattern, the number of its characters with which the text so far ends. */
  private readonly progress: number[];

  constructor(private readonly patterns: readonly StopPattern[]) {
    this.progress = patterns.map(() => 0);
  }

  /** Returns the text that may be sent now. Text that could begin a sequence is held back. */
  push(piece: string): string {
    if (this.matched !== undefined) return '';
    const { patterns, progress } = this;
    const text = this.held + piece;
    for (let at = this.held.length; at < text.length; at++) {
      const code = text.charCodeAt(at);
      for (let i = 0; i < patterns.length; i++) {
        const pattern = patterns[i] as StopPattern;
        if ((progress[i] = advance(pattern, progress[i] as number, code)) < pattern.text.length) continue;
        this.matched = pattern.text;
        this.held = '';
        return text.slice(0, at + 1 - pattern.text.length);
      }
    }
    const safe = text.length - Math.max(0, ...progress);
    this.held = text.slice(safe);
    return text.slice(0, safe);
  }

  /** Ends a run of text, and returns what was held back. */
  flush(): string {
    const { held } = this;
    this.held = '';
    this.progress.fill(0);
    return held;
  }
}
