/**
 * The error for invalid JSON. The functions in this file find the end of a token in UTF-8 bytes, and throw this error.
 */

export class JsonSyntaxError extends Error {
  constructor(
    problem: string,
    readonly offset: number,
  ) {
    super(`${problem} at byte ${offset}`);
  }
}

export function unexpected(bytes: Buffer, at: number, expected: string): JsonSyntaxError {
  return new JsonSyntaxError(`expected ${expected}${at >= bytes.length ? ' but the text ends' : ''}`, at);
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

function byteSet(characters: string): Uint8Array {
  const set = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) set[byte] = 1;
  return set;
}

const SIMPLE_ESCAPE = byteSet('"\\/bfnrt');
const HEX_DIGIT = byteSet('0123456789abcdefABCDEF');

/** Returns the offset just after a string's closing quote. `at` is the offset just after its opening quote. */
export function stringEnd(bytes: Buffer, at: number): number {
  const { length } = bytes;
  while (at < length) {
    const byte = bytes[at++] as number;
    if (byte > QUOTE && byte !== BACKSLASH) continue;
    if (byte === QUOTE) return at;
    if (byte === BACKSLASH) at = escapeEnd(bytes, at);
    else if (byte < 0x20) throw new JsonSyntaxError('a control character in a string must be escaped', at - 1);
  }
  throw unexpected(bytes, at, 'a closing quote');
}

/**
 * Works as `stringEnd` does, but four bytes at a time, for bodies long enough to repay the creation of a `DataView`.
 */
export function longStringEnd(bytes: Buffer, view: DataView, at: number): number {
  const lastWord = bytes.length - 4;
  while (at <= lastWord) {
    const word = view.getInt32(at, true);
    // Subtracting borrows into a byte's top bit only if the byte is smaller. Flipping bit 1 first turns
    // a quote into 0x20 and keeps control characters below it, so one subtraction finds both.
    const special = (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
    if (special === 0) {
      at += 4;
      continue;
    }
    at += (31 - Math.clz32(special & -special)) >> 3;
    const byte = bytes[at];
    if (byte === QUOTE) return at + 1;
    if (byte !== BACKSLASH) break;
    at = escapeEnd(bytes, at + 1);
  }
  return stringEnd(bytes, at);
}

function escapeEnd(bytes: Buffer, at: number): number {
  if (SIMPLE_ESCAPE[bytes[at] ?? 0] === 1) return at + 1;
  if (bytes[at] !== 0x75) throw unexpected(bytes, at, 'a valid escape');
  for (let i = at + 1; i <= at + 4; i++) {
    if (HEX_DIGIT[bytes[i] ?? 0] !== 1) throw unexpected(bytes, i, 'four hex digits');
  }
  return at + 5;
}

export function numberEnd(bytes: Buffer, at: number): number {
  if (bytes[at] === 0x2d) at++;
  at = bytes[at] === 0x30 ? at + 1 : digitsEnd(bytes, at);
  if (bytes[at] === 0x2e) at = digitsEnd(bytes, at + 1);
  if (bytes[at] === 0x65 || bytes[at] === 0x45) {
    at++;
    at = digitsEnd(bytes, bytes[at] === 0x2b || bytes[at] === 0x2d ? at + 1 : at);
  }
  return at;
}

function digitsEnd(bytes: Buffer, start: number): number {
  let at = start;
  while (isDigit(bytes[at] ?? 0)) at++;
  if (at === start) throw unexpected(bytes, at, 'a digit');
  return at;
}

export function isDigit(byte: number): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

export function literalEnd(bytes: Buffer, at: number, literal: string): number {
  for (let i = 0; i < literal.length; i++) {
    if (bytes[at + i] !== literal.charCodeAt(i)) throw unexpected(bytes, at, 'a value');
  }
  return at + literal.length;
}
