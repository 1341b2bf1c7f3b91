/** Returns true if the bytes start with a UTF-16 byte-order mark. */
export function isUtf16(bytes: Buffer): boolean {
  return (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] === 0xfe && bytes[1] === 0xff);
}

/**
 * Decodes UTF-8, or the UTF-16 with a byte-order mark that Windows tools write, and drops the mark.
 * Returns `undefined` for anything else, since a guess would alter the text.
 */
export function decodeText(bytes: Buffer): string | undefined {
  const encoding = !isUtf16(bytes) ? 'utf-8' : bytes[0] === 0xff ? 'utf-16le' : 'utf-16be';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
