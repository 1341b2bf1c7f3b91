import { hash } from 'node:crypto';
import type { Column, Value } from './values';

/** A table's exact figures as decimal text, by a name such as `the sum of cost`. */
export type Totals = Readonly<Record<string, string>>;

export const ROWS = 'the number of rows';
export const CHECKSUM = 'the checksum';
export const sumName = ({ name }: Column): string => `the sum of ${name}`;

/** How a row is written out for its hash, here and in PostgreSQL. */
export const SEPARATOR = '\x1f';
export const NULL_TEXT = '\x1e';
export const HASH_DIGITS = 15;

/**
 * Sums each integer column, and a hash of each whole row, so that the order of the rows does not matter. A
 * floating-point value is hashed by its bits.
 */
export class Tally {
  private readonly sums: bigint[];
  private readonly bits = Buffer.alloc(8);
  private checksum = 0n;

  constructor(private readonly columns: readonly Column[]) {
    this.sums = columns.map(() => 0n);
  }

  add(row: readonly Value[]): void {
    const texts = row.map((value, i) => {
      if (value === null) return NULL_TEXT;
      if (typeof value === 'number') return this.bits.toString('hex', 0, this.bits.writeDoubleBE(value));
      if (value !== '0' && this.columns[i]?.kind === 'integer') (this.sums[i] as bigint) += BigInt(value);
      return value;
    });
    this.checksum += BigInt(`0x${hash('sha256', texts.join(SEPARATOR)).slice(0, HASH_DIGITS)}`);
  }

  /** `rows` is the source's own count, so that a row which was never read is missed. */
  totals(rows: number): Totals {
    const totals: Record<string, string> = { [ROWS]: `${rows}` };
    for (const [i, column] of this.columns.entries())
      if (column.kind === 'integer') totals[sumName(column)] = `${this.sums[i]}`;
    return { ...totals, [CHECKSUM]: `${this.checksum}` };
  }
}
