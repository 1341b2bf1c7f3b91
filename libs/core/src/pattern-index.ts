import type { ModelPattern } from './model-pattern';

interface Entry<T> {
  readonly pattern: ModelPattern;
  readonly value: T;
  readonly order: number;
}

/** Maps pieces of text to values, and records the lengths of those pieces. */
class Pieces<T> {
  readonly values = new Map<string, T>();
  readonly lengths = new Set<number>();

  at(piece: string, make: () => T): T {
    const value = this.values.get(piece) ?? make();
    this.values.set(piece, value);
    this.lengths.add(piece.length);
    return value;
  }
}

/**
 * Indexes patterns by their text before the first star and after the last, so that a name is matched only against the
 * patterns whose prefix and suffix it has.
 */
export class PatternIndex<T> {
  private readonly starts = new Pieces<Pieces<Entry<T>[]>>();
  private size = 0;

  /** `pattern` must have a star. */
  add(pattern: ModelPattern, value: T): void {
    const { text } = pattern;
    const ends = this.starts.at(text.slice(0, text.indexOf('*')), () => new Pieces());
    ends.at(text.slice(text.lastIndexOf('*') + 1), () => []).push({ pattern, value, order: this.size++ });
  }

  /** Returns the most specific match. A tie goes to the pattern that was added first. */
  find(name: string): { value: T; captures: string[] } | undefined {
    let best: Entry<T> | undefined;
    let captures: string[] = [];
    for (const startLength of this.starts.lengths) {
      const ends = startLength < name.length ? this.starts.values.get(name.slice(0, startLength)) : undefined;
      if (ends === undefined) continue;
      for (const endLength of ends.lengths) {
        for (const entry of ends.values.get(name.slice(name.length - endLength)) ?? []) {
          const found = best === undefined || beats(entry, best) ? entry.pattern.match(name) : undefined;
          if (found === undefined) continue;
          best = entry;
          captures = found;
        }
      }
    }
    return best && { value: best.value, captures };
  }
}

function beats<T>(a: Entry<T>, b: Entry<T>): boolean {
  return (a.pattern.specificity - b.pattern.specificity || b.order - a.order) > 0;
}
