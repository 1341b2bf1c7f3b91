import { ByteList } from '@sluice/core';
import { writeJsonWith } from './raw-json';

/** Longer strings are written in slices of this many characters. */
const SLICE = 256 * 1024;

/** A placeholder for a long string. No JSON text contains this character unescaped. */
const GAP = '\0';

/**
 * Returns the output of `writeJson` as bytes. A long string is converted to bytes in slices. If it were written whole
 * and then joined to the rest, it would be on the heap twice more, at up to two bytes a character.
 */
export function writeJsonBytes(value: unknown): ByteList {
  const long: string[] = [];
  const json = writeJsonWith(value, (text) => (text.length > SLICE ? (long.push(text), GAP) : JSON.stringify(text)));
  if (long.length === 0) return ByteList.of(Buffer.from(json));
  const bytes = new ByteList();
  for (const [i, between] of json.split(GAP).entries()) {
    bytes.push(Buffer.from(between));
    const text = long[i] ?? '';
    for (let at = 0; at < text.length;) {
      // A slice never splits a surrogate pair.
      const end = at + SLICE + Number((text.charCodeAt(at + SLICE) & 0xfc00) === 0xdc00);
      const slice = JSON.stringify(text.slice(at, end));
      bytes.push(Buffer.from(slice.slice(at === 0 ? 0 : 1, end < text.length ? -1 : undefined)));
      at = end;
    }
  }
  return bytes;
}
