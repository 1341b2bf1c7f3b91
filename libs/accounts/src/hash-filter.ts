/**
 * The filter takes up to 2 MiB. Its false-positive rate is 1 in 3 million with 100,000 entries, and 1 in 500 with a
 * million.
 */
const BITS = 2 ** 24;
const PROBES = 4;

/** A Bloom filter of hex SHA-256 hashes. */
export class HashFilter {
  private readonly bytes = new Uint8Array(BITS / 8);

  add(hash: string): void {
    for (const bit of bitsOf(hash)) this.bytes[bit >> 3] = (this.bytes[bit >> 3] as number) | (1 << (bit & 7));
  }

  mayHave(hash: string): boolean {
    return bitsOf(hash).every((bit) => ((this.bytes[bit >> 3] as number) & (1 << (bit & 7))) !== 0);
  }
}

function bitsOf(hash: string): number[] {
  return Array.from({ length: PROBES }, (_, i) => parseInt(hash.slice(i * 6, i * 6 + 6), 16));
}
