import { reservedAmountOf, type Counter, type SharedReservation } from './counter';

export interface Holding {
  /** The group and the key of the counter's record. */
  readonly group: string;
  readonly key: string;
  readonly counter: Counter;
  amount: number;
}

/** What this replica's open reservations hold of each budget and each concurrency limit. Valkey keeps these totals. */
export class Holdings {
  private readonly byKey = new Map<string, Holding[]>();

  all(): Holding[] {
    return [...this.byKey.values()].flat();
  }

  add(reservation: SharedReservation): void {
    const { wanted, keys } = reservation;
    reservation.held = wanted.counters.map((counter, i) => {
      const amount = isLeased(counter) ? reservedAmountOf(counter, wanted) : 0;
      if (amount === 0) return 0;
      const key = keys[i] as string;
      let holdings = this.byKey.get(key);
      if (holdings === undefined) this.byKey.set(key, (holdings = []));
      const holding = find(holdings, counter);
      if (holding === undefined) holdings.push({ group: counter.group ?? wanted.group, key, counter, amount });
      else holding.amount += amount;
      return amount;
    });
  }

  /** Releases what a reservation still holds of one of its counters, and returns what other reservations hold of it. */
  release({ wanted, keys, held }: SharedReservation, index: number): number {
    const key = keys[index] as string;
    const holdings = this.byKey.get(key);
    const holding = holdings && find(holdings, wanted.counters[index] as Counter);
    if (holdings === undefined || holding === undefined) return 0;
    holding.amount -= held[index] ?? 0;
    held[index] = 0;
    if (holdings.every(({ amount }) => amount === 0)) this.byKey.delete(key);
    return holding.amount;
  }

  amountOf({ key, counter }: Holding): number {
    return find(this.byKey.get(key) ?? [], counter)?.amount ?? 0;
  }
}

export function isLeased({ kind }: Counter): boolean {
  return kind === 'slots' || kind === 'budget';
}

function find(holdings: readonly Holding[], { code }: Counter): Holding | undefined {
  for (const holding of holdings) if (holding.counter.code === code) return holding;
  return undefined;
}
