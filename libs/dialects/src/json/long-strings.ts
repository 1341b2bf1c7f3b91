/** The size in bytes from which a string counts as long. */
export const LONG_STRING = 256;

/** The locations of the long strings in a body. The first scan records them, so that later passes can jump over them. */
export class LongStrings {
  /** The offset after each string's closing quote, by the offset of its opening quote. */
  readonly ends = new Map<number, number>();
  /** The total size of the strings, in bytes. */
  size = 0;

  add(start: number, end: number): void {
    this.ends.set(start, end);
    this.size += end - start;
  }
}
