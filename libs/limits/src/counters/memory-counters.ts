import { performance } from 'node:perf_hooks';
import {
  CounterStore,
  amountOf,
  wantedOf,
  type Counter,
  type Reading,
  type CounterReservation,
  type ActualUse,
  type Verdict,
  type WindowEdit,
} from './counter';
import { TALLIES, type Tally, type WindowTally } from './tallies';

const SWEEP_MS = 60_000;
/** Counters that one request sweeps, so that none waits for those of every key. */
const SWEEP_STEP = 500;

/** Counters in this process alone. */
export class MemoryCounters extends CounterStore {
  readonly isShared = false;
  private readonly tallies = new Map<string, Tally>();
  private sweptAt = 0;
  private unswept: Iterator<[string, Tally], undefined> | undefined = undefined;

  /** The clock never goes back, as the time of day can. */
  constructor(private readonly clock = (): number => Math.floor(performance.now())) {
    super();
  }

  check(ticket: CounterReservation): Verdict {
    return this.judge(ticket, false);
  }

  reserve(ticket: CounterReservation): Verdict {
    return this.judge(ticket, true);
  }

  settle(ticket: CounterReservation, used: ActualUse): void {
    const takenAt = ticket.heldSince;
    if (takenAt === undefined) return;
    ticket.heldSince = undefined;
    const now = this.clock();
    for (const counter of ticket.counters) {
      if (counter.kind === 'slots' && ticket.hasFreedSlots) continue;
      this.tallyOf(counter).correct(counter, wantedOf(counter, ticket), amountOf(counter, used), takenAt, now);
    }
  }

  freeSlots(ticket: CounterReservation): void {
    if (ticket.heldSince === undefined || ticket.hasFreedSlots) return;
    ticket.hasFreedSlots = true;
    for (const counter of ticket.counters)
      if (counter.kind === 'slots') this.tallyOf(counter).correct(counter, 1, 1, 0, 0);
  }

  edit(_group: string, window: Counter, edit: WindowEdit): void {
    const now = this.now();
    (this.tallyOf(window) as WindowTally).edit(window, edit, now);
  }

  /** Follows what a shared store decided, so that these counters can go on from there without it. */
  mirror(ticket: CounterReservation, { admitted, readings }: Verdict): void {
    const now = this.now();
    if (admitted) this.take(ticket, now);
    for (const [i, reading] of readings.entries()) {
      const counter = ticket.counters[i] as Counter;
      this.tallyOf(counter).adopt(counter, reading, now);
    }
  }

  private judge(ticket: CounterReservation, takes: boolean): Verdict {
    const now = this.now();
    const { counters } = ticket;
    const tallies = counters.map((counter) => this.tallyOf(counter));
    const waits = counters.map((counter, i) => (tallies[i] as Tally).waitMs(counter, wantedOf(counter, ticket), now));
    const admitted = waits.every((wait) => wait === 0);
    if (admitted && takes) this.take(ticket, now);
    const readings = counters.map((counter, i): Reading =>
      (tallies[i] as Tally).read(counter, now, waits[i] as number),
    );
    return { admitted, readings };
  }

  private take(ticket: CounterReservation, now: number): void {
    ticket.heldSince = now;
    for (const counter of ticket.counters) this.tallyOf(counter).take(counter, wantedOf(counter, ticket), now);
  }

  private tallyOf(counter: Counter): Tally {
    let tally = this.tallies.get(counter.id);
    if (tally === undefined) this.tallies.set(counter.id, (tally = new TALLIES[counter.kind](counter.windowMs)));
    return tally;
  }

  /** Also takes a step of the sweep, when one is due. */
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
