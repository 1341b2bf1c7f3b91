import { timingSafeEqual } from 'node:crypto';

const [NONCE_BYTES, TAG_BYTES] = [24, 16];
export const SECRET_BOX_OVERHEAD = NONCE_BYTES + TAG_BYTES;

/** The words of each quarter round in one double round of Salsa20: the columns, and then the rows. */
const QUARTERS = [
  [0, 4, 8, 12],
  [5, 9, 13, 1],
  [10, 14, 2, 6],
  [15, 3, 7, 11],
  [0, 1, 2, 3],
  [5, 6, 7, 4],
  [10, 11, 8, 9],
  [15, 12, 13, 14],
];
const ROTATIONS = [7, 9, 13, 18];

/**
 * Opens a NaCl secret box (XSalsa20 and Poly1305), which `node:crypto` lacks. Returns `undefined` for a wrong key. It
 * does not run in constant time, so it is only for the import.
 */
export function openSecretBox(box: Buffer, key: Buffer): Buffer | undefined {
  if (box.length < SECRET_BOX_OVERHEAD) return undefined;
  const text = box.subarray(SECRET_BOX_OVERHEAD);
  const mixed = rounds(stateOf(key, box.subarray(0, 16)));
  const subkey = bytesOf([0, 5, 10, 15, 6, 7, 8, 9].map((i) => mixed[i] as number));
  const blocks = Array.from({ length: Math.ceil((32 + text.length) / 64) }, (_, counter) => {
    const state = stateOf(subkey, Buffer.concat([box.subarray(16, NONCE_BYTES), bytesOf([counter, 0])]));
    return bytesOf(rounds(state).map((word, i) => word + (state[i] as number)));
  });
  const stream = Buffer.concat(blocks);
  if (!timingSafeEqual(poly1305(text, stream), box.subarray(NONCE_BYTES, SECRET_BOX_OVERHEAD))) return undefined;
  return Buffer.from(text.map((byte, i) => byte ^ stream.readUInt8(32 + i)));
}

function stateOf(key: Buffer, input: Buffer): number[] {
  const parts = ['expa', key.subarray(0, 16), 'nd 3', input, '2-by', key.subarray(16), 'te k'];
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Array.from({ length: 16 }, (_, i) => bytes.readInt32LE(4 * i));
}

function rounds(state: readonly number[]): number[] {
  const words = [...state];
  for (let round = 0; round < 10; round++) {
    for (const quarter of QUARTERS) {
      const at = (i: number): number => quarter[i % 4] as number;
      for (const [i, by] of ROTATIONS.entries()) {
        const sum = (words[at(i)] as number) + (words[at(i + 3)] as number);
        words[at(i + 1)] = (words[at(i + 1)] as number) ^ ((sum << by) | (sum >>> (32 - by)));
      }
    }
  }
  return words;
}

function bytesOf(words: readonly number[]): Buffer {
  const bytes = Buffer.alloc(4 * words.length);
  for (const [i, word] of words.entries()) bytes.writeInt32LE(word | 0, 4 * i);
  return bytes;
}

function poly1305(text: Buffer, key: Buffer): Buffer {
  const numberOf = (bytes: Iterable<number>): bigint =>
    BigInt(`0x${Buffer.from([...bytes].reverse()).toString('hex')}`);
  const r = numberOf(key.subarray(0, 16)) & 0x0ffffffc0ffffffc0ffffffc0fffffffn;
  let sum = 0n;
  for (let at = 0; at < text.length; at += 16)
    sum = ((sum + numberOf([...text.subarray(at, at + 16), 1])) * r) % (2n ** 130n - 5n);
  const tag = BigInt.asUintN(128, sum + numberOf(key.subarray(16, 32)));
  return Buffer.from(tag.toString(16).padStart(32, '0'), 'hex').reverse();
}
