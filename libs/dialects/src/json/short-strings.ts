/** The length of the longest string that `shortString` takes. */
export const SHORT_STRING = 32;

const SLOTS = 1024;
const recent = new Array<string>(SLOTS).fill('');

/**
 * Returns a JSON string's content if it is ASCII with no escapes. Requests and responses repeat the same few names, so
 * the last string with each hash is kept. Finding it again allocates nothing, and V8 has already hashed it.
 */
export function shortString(bytes: Buffer, start: number, end: number): string | undefined {
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte === 0x5c || byte >= 0x80) return undefined;
    hash = (Math.imul(hash, 31) + byte) | 0;
  }
  const slot = hash & (SLOTS - 1);
  const known = recent[slot] as string;
  let isSame = known.length === end - start;
  for (let i = 0; isSame && i < known.length; i++) isSame = known.charCodeAt(i) === bytes[start + i];
  return isSame ? known : (recent[slot] = bytes.toString('latin1', start, end));
}
