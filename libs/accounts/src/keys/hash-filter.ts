/** The filter takes 1 MiB. With 100,000 keys, its false-positive rate is 1 in 200,000. */
const BITS = 2 ** 23;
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
  return Array.from({ length: PROBES }, (_, i) => parseInt(hash.slice(i * 6, i * 6 + 6), 16) % BITS);
}
