import { PACE_BURST, type Counter, type Reading } from './counter';
import { EXPIRY, type CounterRecord } from './counter-record';
import type { Tally } from './tally';

/** A pace is only its expiry, which is the time at which the steady rate catches up with all that has been granted. */
export class PaceTally implements Tally {
  readonly cells = 0;

  waitMs(record: CounterRecord, at: number, { windowMs }: Counter, _amount: number, now: number): number {
    return Math.max(Math.floor(record.get(at + EXPIRY) - now - windowMs * PACE_BURST) + 1, 0);
  }

  read(record: CounterRecord, at: number, _counter: Counter, now: number, waitMs: number): Reading {
    const ahead = Math.max(Math.ceil(record.get(at + EXPIRY) - now), 0);
    return { used: ahead, waitMs, resetMs: ahead };
  }

  take(record: CounterRecord, at: number, { windowMs, limit }: Counter, amount: number, now: number): void {
    record.cells[at + EXPIRY] = Math.max(record.get(at + EXPIRY), now) + (amount * windowMs) / limit;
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
    if (used !== taken) this.take(record, at, counter, used - taken, now);
  }

  adopt(record: CounterRecord, at: number, _counter: Counter, { used }: Reading, now: number): void {
    record.cells[at + EXPIRY] = now + used;
  }
}
