import type { NanoUsd } from '@sluice/core';

export interface EntryFacts {
  /** Epoch milliseconds. */
  readonly storedAt: number;
  readonly stream: boolean;
  readonly provider: string;
  readonly model: string;
  readonly dropped: string | undefined;
  /** What the answer took to make. */
  readonly cost: NanoUsd | undefined;
  readonly tokens: number;
  /** The ids of the stored response that it is, and of the files and responses that it was made from. */
  readonly objects?: readonly string[];
}

/** One answer, exactly as its client got it. */
export interface Entry {
  readonly facts: EntryFacts;
  readonly body: Buffer;
}

/** A line of JSON and then the answer, in a buffer of its own: a small one from the pool would keep a whole slab alive. */
export function pack(facts: EntryFacts, pieces: readonly Buffer[]): Buffer {
  const all = [Buffer.from(`${JSON.stringify(facts)}\n`), ...pieces];
  const packed = Buffer.allocUnsafeSlow(all.reduce((size, { length }) => size + length, 0));
  all.reduce((at, piece) => at + piece.copy(packed, at), 0);
  return packed;
}

/** Throws if it is not an entry. */
export function unpack(packed: Buffer): Entry {
  const end = packed.indexOf('\n');
  const facts = JSON.parse(packed.toString('utf8', 0, end)) as EntryFacts;
  if (typeof facts.storedAt !== 'number') throw new Error('It is not an entry of the cache.');
  return { facts, body: packed.subarray(end + 1) };
}
