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
 * The states of a machine that reads a string's bytes. A state is also a shift: a row of transitions, shifted right by
 * the current state, has the next state in its lowest five bits. JavaScript's shifts ignore all higher bits, so a step
 * is one lookup and one shift, with no branch to mispredict. `STOPPED` is never left.
 */
const [STOPPED, IN_TEXT, IN_ESCAPE] = [0, 5, 10];

/** The machine stops at a quote, a control character, a `\u` and an invalid escape. */
function nextState(state: number, byte: number): number {
  if (state === IN_ESCAPE) return SIMPLE_ESCAPE[byte] === 1 ? IN_TEXT : STOPPED;
  if (state === STOPPED || byte === QUOTE || byte < 0x20) return STOPPED;
  return byte === BACKSLASH ? IN_ESCAPE : IN_TEXT;
}

/** A row of transitions for each little-endian pair of bytes. */
const TRANSITIONS = new Uint16Array(2 ** 16).map((_, pair) => {
  const from = (state: number): number => nextState(nextState(state, pair & 0xff), pair >> 8) << state;
  return from(IN_TEXT) | from(IN_ESCAPE);
});

/**
 * Works as `stringEnd` does, but eight bytes at a time, for bodies long enough to repay the creation of a `DataView`.
 */
export function longStringEnd(bytes: Buffer, view: DataView, at: number): number {
  const lastStep = bytes.length - 8;
  while (at <= lastStep) {
    let state = IN_TEXT;
    for (; at <= lastStep; at += 8) {
      const low = view.getInt32(at, true);
      const high = view.getInt32(at + 4, true);
      let next = (TRANSITIONS[low & 0xffff] as number) >> state;
      next = (TRANSITIONS[low >>> 16] as number) >> next;
      next = (TRANSITIONS[high & 0xffff] as number) >> next;
      next = ((TRANSITIONS[high >>> 16] as number) >> next) & 31;
      if (next === STOPPED) break;
      state = next;
    }
    if (state === IN_ESCAPE) at--;
    if (at > lastStep) break;
    // The eight bytes at which the machine stopped are read one at a time, with any escapes that follow them.
    for (const end = at + 8; at < end || bytes[at] === BACKSLASH;) {
      const byte = bytes[at++] as number;
      if (byte === QUOTE) return at;
      if (byte === BACKSLASH) at = escapeEnd(bytes, at);
      else if (byte < 0x20) return stringEnd(bytes, at - 1);
    }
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
