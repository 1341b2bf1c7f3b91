import type { SharedRecord, SharedReservation } from './shared-record';

export interface Holding {
  readonly slots: number;
  readonly cost: number;
}

interface Entry {
  record: SharedRecord | undefined;
  slots: number;
  cost: number;
}

const NOTHING: Holding = { slots: 0, cost: 0 };

/** What this replica's open reservations hold of each record's slots and budget. Valkey keeps these totals. */
export class Holdings {
  private readonly byKey = new Map<string, Entry>();

  /** Returns the records of which this replica holds something. */
  records(): SharedRecord[] {
    return Array.from(this.byKey.values(), ({ record }) => record as SharedRecord);
  }

  of({ key }: SharedRecord): Holding {
    return this.byKey.get(key) ?? NOTHING;
  }

  add({ records, wanted: { cost = 0 } }: SharedReservation): void {
    for (const record of records) {
      record.heldSlots = record.slots === undefined ? 0 : 1;
      record.heldCost = record.budget === undefined ? 0 : cost;
      if (record.heldSlots + record.heldCost === 0) continue;
      let holding = this.byKey.get(record.key);
      if (holding === undefined) this.byKey.set(record.key, (holding = { record, slots: 0, cost: 0 }));
      holding.slots += record.heldSlots;
      holding.cost += record.heldCost;
    }
  }

  /** Releases what a reservation still holds of a record, and returns what other reservations hold of it. */
  release(record: SharedRecord, what: 'slots' | 'all'): Holding {
    const holding = this.byKey.get(record.key);
    if (holding === undefined) return NOTHING;
    holding.slots -= record.heldSlots;
    record.heldSlots = 0;
    if (what === 'all') {
      holding.cost -= record.heldCost;
      record.heldCost = 0;
    }
    if (holding.slots + holding.cost === 0) {
      this.byKey.delete(record.key);
      // A Map's outgrown tables keep their values until a full collection, which would keep the request's counters too.
      holding.record = undefined;
    }
    return holding;
  }
}
