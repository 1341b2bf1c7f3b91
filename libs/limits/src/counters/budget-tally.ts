import { LEASE_MS, SLOT_WAIT_MS, type Counter, type Reading } from './counter';
import { EXPIRY, HEADER_CELLS, type CounterRecord } from './counter-record';
import type { Tally } from './tally';

const SPENT = HEADER_CELLS;
/** The amount that this replica has reserved. */
const HELD = SPENT + 1;
/** The amount that other replicas were last known to have reserved, and the time until which that is believed. */
const OTHERS = HELD + 1;
const OTHERS_UNTIL = OTHERS + 1;

/** A budget, or concurrency slots, which are a budget of which nothing is ever spent. */
export class BudgetTally implements Tally {
  readonly cells = 4;

  /** A request that costs nothing is admitted even if the budget is exhausted. */
  waitMs(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): number {
    return amount === 0 || usedAt(record, at, counter, now) + amount <= counter.limit ? 0 : SLOT_WAIT_MS;
  }

  read(record: CounterRecord, at: number, counter: Counter, now: number, waitMs: number): Reading {
    const used = usedAt(record, at, counter, now);
    keep(record, at, counter, now);
    return counter.kind === 'slots'
      ? { used, waitMs, resetMs: 0 }
      : { used, waitMs, resetMs: 0, spent: record.get(at + SPENT) };
  }

  take(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): void {
    record.add(at + HELD, amount);
    keep(record, at, counter, now);
  }

  correct(
    record: CounterRecord,
    at: number,
    counter: Counter,
    taken: number,
    used: number,
    _takenAt: number,
    now: number,
  ): void {
    // A transient record may have been evicted since the amount was reserved.
    record.cells[at + HELD] = Math.max(record.get(at + HELD) - taken, 0);
    if (counter.kind === 'budget') record.add(at + SPENT, used);
    keep(record, at, counter, now);
  }

  adopt(record: CounterRecord, at: number, counter: Counter, { used, spent = 0 }: Reading, now: number): void {
    const { cells } = record;
    cells[at + SPENT] = spent;
    cells[at + OTHERS] = Math.max(used - spent - record.get(at + HELD), 0);
    cells[at + OTHERS_UNTIL] = now + LEASE_MS;
    keep(record, at, counter, now);
  }
}

function usedAt(record: CounterRecord, at: number, { floor = 0 }: Counter, now: number): number {
  const spent = (record.cells[at + SPENT] = Math.max(record.get(at + SPENT), floor));
  return spent + record.get(at + HELD) + (now < record.get(at + OTHERS_UNTIL) ? record.get(at + OTHERS) : 0);
}

function keep(record: CounterRecord, at: number, { windowMs }: Counter, now: number): void {
  const idleUntil = Math.max(now + windowMs, record.get(at + OTHERS_UNTIL));
  record.cells[at + EXPIRY] = record.get(at + HELD) > 0 ? Infinity : idleUntil;
}
