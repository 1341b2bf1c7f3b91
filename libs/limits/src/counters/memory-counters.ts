import { performance } from 'node:perf_hooks';
import { FairCache } from '@sluice/storage';
import { BudgetTally } from './budget-tally';
import {
  CounterStore,
  amountOf,
  reservedAmountOf,
  type Counter,
  type Reading,
  type CounterReservation,
  type ActualUse,
  type Verdict,
  type WindowEdit,
} from './counter';
import { CounterRecord } from './counter-record';
import { PaceTally } from './pace-tally';
import type { Tally } from './tally';
import { WindowTally } from './window-tally';

const SWEEP_MS = 60_000;
/** The number of records that one request sweeps, so that no request waits for a sweep of every key's counters. */
const SWEEP_STEP = 500;

const [WINDOW, BUDGET, PACE] = [new WindowTally(), new BudgetTally(), new PaceTally()];

/** Counters that are kept in this process's memory and are not shared. */
export class MemoryCounters extends CounterStore {
  readonly isShared = false;
  private readonly records = new Map<string, CounterRecord>();
  private readonly transient: FairCache<CounterRecord>;
  private sweptAt = 0;
  private unswept: Iterator<[string, CounterRecord], undefined> | undefined = undefined;

  /** `customers` is how many customers' counters are kept. `clock` must be monotonic, which the time of day is not. */
  constructor(
    customers: number,
    private readonly clock = (): number => Math.floor(performance.now()),
  ) {
    super();
    this.transient = new FairCache(customers);
  }

  check(reservation: CounterReservation): Verdict {
    return this.evaluate(reservation, false);
  }

  reserve(reservation: CounterReservation): Verdict {
    return this.evaluate(reservation, true);
  }

  settle(reservation: CounterReservation, used: ActualUse): void {
    const { counters, heldSince } = reservation;
    if (heldSince === undefined) return;
    reservation.heldSince = undefined;
    const [now, records] = [this.clock(), this.recordsOf(counters)];
    for (let i = 0; i < counters.length; i++) {
      const [counter, record] = [counters[i] as Counter, records[i] as CounterRecord];
      if (counter.kind === 'slots' && reservation.hasFreedSlots) continue;
      const [tally, taken] = [tallyOf(counter), reservedAmountOf(counter, reservation)];
      tally.correct(record, record.find(counter, tally.cells), counter, taken, amountOf(counter, used), heldSince, now);
    }
  }

  freeSlots(reservation: CounterReservation): void {
    if (reservation.heldSince === undefined || reservation.hasFreedSlots) return;
    reservation.hasFreedSlots = true;
    for (const counter of reservation.counters.filter(({ kind }) => kind === 'slots')) {
      const record = this.recordOf(counter);
      BUDGET.correct(record, record.find(counter, BUDGET.cells), counter, 1, 0, 0, this.clock());
    }
  }

  edit(_group: string, window: Counter, edit: WindowEdit): void {
    const now = this.now();
    const record = this.recordOf(window);
    WINDOW.edit(record, record.find(window, WINDOW.cells), window, edit, now);
  }

  /** Copies a shared store's verdict, so that these counters can take over if that store becomes unavailable. */
  mirror(reservation: CounterReservation, { admitted, readings }: Verdict): void {
    const now = this.now();
    const { counters } = reservation;
    const records = this.recordsOf(counters);
    if (admitted) reservation.heldSince = now;
    for (let i = 0; i < counters.length; i++) {
      const [counter, record] = [counters[i] as Counter, records[i] as CounterRecord];
      const tally = tallyOf(counter);
      const at = record.find(counter, tally.cells);
      if (admitted && tally === BUDGET) tally.take(record, at, counter, reservedAmountOf(counter, reservation), now);
      tally.adopt(record, at, counter, readings[i] as Reading, now);
    }
  }

  private evaluate(reservation: CounterReservation, shouldReserve: boolean): Verdict {
    const now = this.now();
    const { counters } = reservation;
    const records = this.recordsOf(counters);
    const waits = counters.map((counter, i) => {
      const [tally, record] = [tallyOf(counter), records[i] as CounterRecord];
      const amount = reservedAmountOf(counter, reservation);
      return tally.waitMs(record, record.find(counter, tally.cells), counter, amount, now);
    });
    const admitted = waits.every((wait) => wait === 0);
    if (admitted && shouldReserve) reservation.heldSince = now;
    const readings = counters.map((counter, i): Reading => {
      const [tally, record] = [tallyOf(counter), records[i] as CounterRecord];
      const at = record.find(counter, tally.cells);
      if (admitted && shouldReserve) tally.take(record, at, counter, reservedAmountOf(counter, reservation), now);
      return tally.read(record, at, counter, now, waits[i] as number);
    });
    return { admitted, readings };
  }

  private recordsOf(counters: readonly Counter[]): CounterRecord[] {
    let last: CounterRecord;
    return counters.map((counter, i) =>
      i > 0 && counter.owner === counters[i - 1]?.owner ? last : (last = this.recordOf(counter)),
    );
  }

  private recordOf({ owner, transientFor }: Counter): CounterRecord {
    const known = transientFor === undefined ? this.records.get(owner) : this.transient.get(owner);
    // The sweep does not visit these records, so a budget's past periods are dropped here.
    if (transientFor !== undefined) known?.dropExpired(this.clock());
    if (known !== undefined) return known;
    const record = new CounterRecord();
    if (transientFor === undefined) this.records.set(owner, record);
    else this.transient.set(transientFor, owner, record, 1);
    return record;
  }

  /** Returns the time, and advances the sweep of idle counters if one is due. */
  private now(): number {
    const now = this.clock();
    if (this.unswept === undefined && now - this.sweptAt > SWEEP_MS) {
      this.sweptAt = now;
      this.unswept = this.records.entries();
    }
    for (let step = 0; this.unswept !== undefined && step < SWEEP_STEP; step++) {
      const entry = this.unswept.next().value;
      if (entry === undefined) this.unswept = undefined;
      else if (entry[1].dropExpired(now)) this.records.delete(entry[0]);
    }
    return now;
  }
}

function tallyOf({ kind }: Counter): Tally {
  return kind === 'window' ? WINDOW : kind === 'pace' ? PACE : BUDGET;
}
