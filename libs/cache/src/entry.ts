import type { NanoUsd } from '@sluice/core';

export interface EntryMetadata {
  /** Epoch milliseconds. */
  readonly storedAt: number;
  readonly stream: boolean;
  readonly provider: string;
  readonly model: string;
  readonly dropped: string | undefined;
  /** The cost of generating the response. */
  readonly cost: NanoUsd | undefined;
  readonly tokens: number;
  /** The response's own id if the provider stores it, and the ids of the files and responses that it was made from. */
  readonly objects?: readonly string[];
}

/** A cached response, exactly as its first client received it. */
export interface Entry {
  readonly metadata: EntryMetadata;
  readonly body: Buffer;
}

/**
 * Serialises an entry as a line of JSON followed by the response. The buffer is unpooled, because a small one from
 * Node's pool would keep a whole slab alive.
 */
export function pack(metadata: EntryMetadata, pieces: readonly Buffer[]): Buffer {
  const all = [Buffer.from(`${JSON.stringify(metadata)}\n`), ...pieces];
  const packed = Buffer.allocUnsafeSlow(all.reduce((size, { length }) => size + length, 0));
  all.reduce((at, piece) => at + piece.copy(packed, at), 0);
  return packed;
}

/** Reverses `pack`. Throws if the bytes are not a cache entry. */
export function unpack(packed: Buffer): Entry {
  const end = packed.indexOf('\n');
  const metadata = JSON.parse(packed.toString('utf8', 0, end)) as EntryMetadata;
  if (typeof metadata.storedAt !== 'number') throw new Error('The value is not a cache entry.');
  return { metadata, body: packed.subarray(end + 1) };
}
