import { DAY_MS } from '@sluice/core';
import { MINUTE, LEASE_MS, TRANSIENT_IDLE_MS, type Counter, type CounterReservation } from './counter';

/** How long a window is kept after it has emptied. */
const GRACE_MS = 1000;

/**
 * Those of a reservation's counters that Valkey keeps in one record. An owner's main record has its per-minute limits,
 * its slots and its main budget. Its daily limits, and each further budget, have a record of their own.
 */
export class SharedRecord {
  readonly key: string;
  readonly windowMs: number;
  requests: Counter | undefined = undefined;
  tokens: Counter | undefined = undefined;
  slots: Counter | undefined = undefined;
  budget: Counter | undefined = undefined;
  /** How long Valkey keeps the record after its last change. */
  idleMs = LEASE_MS;
  /** What the reservation still holds of the slots and of the budget. */
  heldSlots = 0;
  heldCost = 0;

  constructor(
    readonly group: string,
    readonly owner: string,
    readonly suffix: string,
  ) {
    this.key = `sluice:{${group}}:counters${suffix}:${owner}`;
    this.windowMs = suffix === DAILY ? DAY_MS : MINUTE;
  }

  /** Returns the record of each counter, in the order of the counters. */
  static ofEach({ group, counters }: Pick<CounterReservation, 'group' | 'counters'>): SharedRecord[] {
    const records: SharedRecord[] = [];
    for (const counter of counters) {
      const suffix = suffixOf(counter);
      let record: SharedRecord | undefined;
      for (const known of records) if (known.owner === counter.owner && known.suffix === suffix) record = known;
      records.push((record ?? new SharedRecord(counter.group ?? group, counter.owner, suffix)).add(counter));
    }
    return records;
  }

  get isPace(): boolean {
    return (this.requests ?? this.tokens)?.kind === 'pace';
  }

  private add(counter: Counter): this {
    const { kind, unit, windowMs, transientFor } = counter;
    if (kind === 'slots') this.slots = counter;
    else if (kind === 'budget') this.budget = counter;
    else if (unit === 'requests') this.requests = counter;
    else this.tokens = counter;
    const idleMs = Math.min(windowMs + GRACE_MS, transientFor === undefined ? Infinity : TRANSIENT_IDLE_MS);
    this.idleMs = Math.max(this.idleMs, idleMs);
    return this;
  }
}

const DAILY = '-daily';

function suffixOf({ kind, windowMs, code, isExtra }: Counter): string {
  return isExtra ? `-${code}` : kind === 'window' && windowMs === DAY_MS ? DAILY : '';
}

/** A reservation's progress in Valkey. */
export class SharedReservation {
  /** The time of admission by Valkey's clock. Absent unless Valkey is known to have admitted the reservation. */
  takenAt: number | undefined = undefined;
  /** The record of each counter, and the same records without repeats. */
  readonly recordOfEach: readonly SharedRecord[];
  readonly records: readonly SharedRecord[];

  constructor(readonly wanted: CounterReservation) {
    this.recordOfEach = SharedRecord.ofEach(wanted);
    this.records = this.recordOfEach.filter((record, i, all) => all.indexOf(record) === i);
  }
}
