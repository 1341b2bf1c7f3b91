const MIB = 2 ** 20;

/** The memory for the process itself, and for translating or scanning one body of the maximum size. */
const RESERVED_BYTES = 384 * MIB;

/** Each buffered request byte allows one response byte, and the garbage collector needs as much again as both. */
const BYTES_PER_BUFFERED_BYTE = 4;

/**
 * Returns the default cap on bodies in memory. Without a container's limit, `memoryLimit` is zero, `undefined` or huge.
 */
export function bufferedSizeFor(memoryLimit: number | undefined, maxBodySize: number): number {
  const room = Math.floor(((memoryLimit || Infinity) - RESERVED_BYTES) / BYTES_PER_BUFFERED_BYTE / MIB) * MIB;
  // A body of the maximum size needs room for its translation to grow, and for small requests beside it.
  return Math.min(Math.max(room, Math.ceil(1.5 * maxBodySize)), 256 * MIB);
}

/**
 * A busy key takes about 1.5 KB, and the heap is half of the memory limit, so a full cache takes about an eighth of the
 * heap.
 */
const KEYS_PER_MIB = 40;

export function keyCacheSizeFor(memoryLimit: number | undefined, maximum: number): number {
  return Math.min(Math.ceil(((memoryLimit || Infinity) / MIB) * KEYS_PER_MIB), maximum);
}

/** A customer's record, balance and counters take up to 4 KB, so full caches take about a sixteenth of the heap. */
const CUSTOMERS_PER_MIB = 8;

export function customerCacheSizeFor(memoryLimit: number | undefined, maximum: number): number {
  return Math.min(Math.ceil(((memoryLimit || Infinity) / MIB) * CUSTOMERS_PER_MIB), maximum);
}
