import type { Counter, Reading } from './counter';
import type { CounterRecord } from './counter-record';

/**
 * The arithmetic of one kind of counter in memory. Each method works on the counter at the position `at` of a record.
 * `counters.lua.ts` has the same arithmetic for Valkey.
 */
export interface Tally {
  /** The number of cells that a new counter has after its header. */
  readonly cells: number;
  /** Returns the time until there is room for `amount`. */
  waitMs(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): number;
  read(record: CounterRecord, at: number, counter: Counter, now: number, waitMs: number): Reading;
  take(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): void;
  /** Replaces what was taken at `takenAt` with what was used. */
  correct(
    record: CounterRecord,
    at: number,
    counter: Counter,
    taken: number,
    used: number,
    takenAt: number,
    now: number,
  ): void;
  /** Replaces the state with a reading from the shared store. */
  adopt(record: CounterRecord, at: number, counter: Counter, reading: Reading, now: number): void;
}
