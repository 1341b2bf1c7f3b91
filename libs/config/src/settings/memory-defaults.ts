const MIB = 2 ** 20;

/** The process itself, and what one largest body takes while it is being translated or guarded. */
const RESERVED = 384 * MIB;

/** Each byte of a request allows another of answers, and both leave as much again for the collector. */
const BYTES_FOR_EACH = 4;

/** The default cap on bodies in memory. Without a container's limit, Node gives zero, `undefined` or a vast number. */
export function bufferedSizeFor(memoryLimit: number | undefined, maxBodySize: number): number {
  const room = Math.floor(((memoryLimit || Infinity) - RESERVED) / BYTES_FOR_EACH / MIB) * MIB;
  // A largest body needs room for its translation to grow, and for small requests beside it.
  return Math.min(Math.max(room, Math.ceil(1.5 * maxBodySize)), 256 * MIB);
}

/** A key in use takes about 3 KB of a heap that is half the limit, so a full cache takes about a quarter of that. */
const KEYS_FOR_A_MIB = 40;

export function keyCacheSizeFor(memoryLimit: number | undefined, most: number): number {
  return Math.min(Math.ceil(((memoryLimit || Infinity) / MIB) * KEYS_FOR_A_MIB), most);
}
