import type { SqlValue } from '@sluice/storage';
import { addTo } from './amounts';

/** The amounts to add to one table, grouped by its primary key. */
export class Rollup {
  private readonly groups = new Map<string, { keys: readonly SqlValue[]; sums: number[] }>();

  get size(): number {
    return this.groups.size;
  }

  add(keys: readonly SqlValue[], amounts: readonly number[]): void {
    const id = keys.join('\0');
    const group = this.groups.get(id);
    if (group === undefined) this.groups.set(id, { keys, sums: [...amounts] });
    else addTo(group.sums, amounts);
  }

  /** Subtracts all the amounts of another rollup, and drops the rows that this leaves at zero. */
  subtract(other: Rollup): this {
    for (const [id, { keys, sums }] of other.groups) {
      this.add(
        keys,
        sums.map((sum) => 0 - sum),
      );
      if (this.groups.get(id)?.sums.every((sum) => sum === 0)) this.groups.delete(id);
    }
    return this;
  }

  /** Adds the rows of another rollup whose first key `isWanted` accepts. */
  addFrom(other: Rollup, isWanted: (firstKey: string) => boolean = () => true): this {
    for (const { keys, sums } of other.groups.values()) if (isWanted(String(keys[0]))) this.add(keys, sums);
    return this;
  }

  /** Returns the rows sorted by key, so that every replica locks them in the same order and none can deadlock. */
  toRows(): SqlValue[][] {
    const sorted = [...this.groups].sort(([a], [b]) => (a < b ? -1 : 1));
    return sorted.map(([, { keys, sums }]) => [...keys, ...sums]);
  }
}
