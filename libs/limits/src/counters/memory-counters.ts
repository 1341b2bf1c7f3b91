import { performance } from 'node:perf_hooks';
import { FairCache } from '@sluice/storage';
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
import { TALLIES, type Tally, type WindowTally } from './tallies';

const SWEEP_MS = 60_000;
/** The number of counters that one request sweeps, so that no request waits for a sweep of every key's counters. */
const SWEEP_STEP = 500;
const COUNTERS_PER_CUSTOMER = 5;

/** Counters that are kept in this process's memory and are not shared. */
export class MemoryCounters extends CounterStore {
  readonly isShared = false;
  private readonly tallies = new Map<string, Tally>();
  private readonly transient: FairCache<Tally>;
  private sweptAt = 0;
  private unswept: Iterator<[string, Tally], undefined> | undefined = undefined;

  /** `customers` is how many customers' counters are kept. `clock` must be monotonic, which the time of day is not. */
  constructor(
    customers: number,
    private readonly clock = (): number => Math.floor(performance.now()),
  ) {
    super();
    this.transient = new FairCache(COUNTERS_PER_CUSTOMER * customers);
  }

  check(reservation: CounterReservation): Verdict {
    return this.evaluate(reservation, false);
  }

  reserve(reservation: CounterReservation): Verdict {
    return this.evaluate(reservation, true);
  }

  settle(reservation: CounterReservation, used: ActualUse): void {
    const takenAt = reservation.heldSince;
    if (takenAt === undefined) return;
    reservation.heldSince = undefined;
    const now = this.clock();
    for (const counter of reservation.counters) {
      if (counter.kind === 'slots' && reservation.hasFreedSlots) continue;
      this.tallyOf(counter).correct(
        counter,
        reservedAmountOf(counter, reservation),
        amountOf(counter, used),
        takenAt,
        now,
      );
    }
  }

  freeSlots(reservation: CounterReservation): void {
    if (reservation.heldSince === undefined || reservation.hasFreedSlots) return;
    reservation.hasFreedSlots = true;
    for (const counter of reservation.counters)
      if (counter.kind === 'slots') this.tallyOf(counter).correct(counter, 1, 1, 0, 0);
  }

  edit(_group: string, window: Counter, edit: WindowEdit): void {
    const now = this.now();
    (this.tallyOf(window) as WindowTally).edit(window, edit, now);
  }

  /** Copies a shared store's verdict, so that these counters can take over if that store becomes unavailable. */
  mirror(reservation: CounterReservation, { admitted, readings }: Verdict): void {
    const now = this.now();
    if (admitted) this.take(reservation, now);
    for (const [i, reading] of readings.entries()) {
      const counter = reservation.counters[i] as Counter;
      this.tallyOf(counter).adopt(counter, reading, now);
    }
  }

  private evaluate(reservation: CounterReservation, shouldReserve: boolean): Verdict {
    const now = this.now();
    const { counters } = reservation;
    const tallies = counters.map((counter) => this.tallyOf(counter));
    const waits = counters.map((counter, i) =>
      (tallies[i] as Tally).waitMs(counter, reservedAmountOf(counter, reservation), now),
    );
    const admitted = waits.every((wait) => wait === 0);
    if (admitted && shouldReserve) this.take(reservation, now);
    const readings = counters.map((counter, i): Reading =>
      (tallies[i] as Tally).read(counter, now, waits[i] as number),
    );
    return { admitted, readings };
  }

  private take(reservation: CounterReservation, now: number): void {
    reservation.heldSince = now;
    for (const counter of reservation.counters)
      this.tallyOf(counter).take(counter, reservedAmountOf(counter, reservation), now);
  }

  private tallyOf(counter: Counter): Tally {
    const { id, transientFor } = counter;
    const known = transientFor === undefined ? this.tallies.get(id) : this.transient.get(id);
    if (known !== undefined) return known;
    const tally = new TALLIES[counter.kind](counter.windowMs);
    if (transientFor === undefined) this.tallies.set(id, tally);
    else this.transient.set(transientFor, id, tally, 1);
    return tally;
  }

  /** Returns the time, and advances the sweep of idle counters if one is due. */
  private now(): number {
    const now = this.clock();
    if (this.unswept === undefined && now - this.sweptAt > SWEEP_MS) {
      this.sweptAt = now;
      this.unswept = this.tallies.entries();
    }
    for (let step = 0; this.unswept !== undefined && step < SWEEP_STEP; step++) {
      const entry = this.unswept.next().value;
      if (entry === undefined) this.unswept = undefined;
      else if (entry[1].isIdle(now)) this.tallies.delete(entry[0]);
    }
    return now;
  }
}
