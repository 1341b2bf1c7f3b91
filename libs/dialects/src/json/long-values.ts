/** The sizes in bytes from which a string, and an object or an array, count as long. */
export const LONG_STRING = 256;
export const LONG_CONTAINER = 256 * 1024;

/** The locations of the long values in a body. The first scan records them, so that later passes can jump over them. */
export interface LongValues {
  /** The offset after each value, by the offset of its first byte. */
  readonly ends: Map<number, number>;
  /** The total size of the long strings, in bytes. */
  stringSize: number;
}
