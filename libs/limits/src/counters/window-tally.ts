import {
  SMALL_PART_SHARE,
  SMALL_PART_SPAN,
  WINDOW_PARTS,
  type Counter,
  type Reading,
  type WindowEdit,
} from './counter';
import { EXPIRY, HEADER_CELLS, type CounterRecord } from './counter-record';
import type { Tally } from './tally';

/** A window is its total, followed by its parts from the oldest to the newest. */
const TOTAL = HEADER_CELLS;
const PARTS = TOTAL + 1;

/** A part is an amount, and the times of its first and its last use. */
const [AMOUNT, FIRST, LAST, PART_CELLS] = [0, 1, 2, 3];

export class WindowTally implements Tally {
  readonly cells = 1;

  waitMs(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): number {
    let excess = usedAt(record, at, counter, now) + amount - counter.limit;
    if (excess <= 0) return 0;
    for (let part = at + PARTS; part < record.endOf(at); part += PART_CELLS)
      if ((excess -= record.get(part + AMOUNT)) <= 0) return record.get(part + LAST) + counter.windowMs - now;
    return counter.windowMs;
  }

  read(record: CounterRecord, at: number, counter: Counter, now: number, waitMs: number): Reading {
    const used = usedAt(record, at, counter, now);
    return { used, waitMs, resetMs: Math.max(record.get(at + EXPIRY) - now, 0) };
  }

  take(record: CounterRecord, at: number, counter: Counter, amount: number, now: number): void {
    if (amount === 0) return;
    const part = record.endOf(at) - PART_CELLS;
    if (part < at + PARTS || !mayJoin(record, part, counter, amount, now)) addPart(record, at, counter, amount, now);
    else {
      record.add(at + TOTAL, amount);
      record.add(part + AMOUNT, amount);
      record.cells[part + LAST] = now;
      record.cells[at + EXPIRY] = now + counter.windowMs;
    }
  }

  correct(
    record: CounterRecord,
    at: number,
    counter: Counter,
    taken: number,
    used: number,
    takenAt: number,
    now: number,
  ): void {
    if (used >= taken) return this.take(record, at, counter, used - taken, now);
    let part = record.endOf(at) - PART_CELLS;
    while (part >= at + PARTS && record.get(part + FIRST) > takenAt) part -= PART_CELLS;
    if (part >= at + PARTS) refundFrom(record, at, part, taken - used);
  }

  /** A reading does not say when each use happened, so all of it is treated as being as recent as the last use. */
  adopt(record: CounterRecord, at: number, counter: Counter, { used, resetMs }: Reading, now: number): void {
    const last = now + resetMs - counter.windowMs;
    if (record.endOf(at) !== at + PARTS + PART_CELLS) {
      clear(record, at);
      record.append(at, PART_CELLS);
    }
    const { cells } = record;
    cells[at + TOTAL] = cells[at + PARTS + AMOUNT] = used;
    // The part starts early enough for any open reservation to be refunded from it.
    cells[at + PARTS + FIRST] = now - counter.windowMs;
    cells[at + PARTS + LAST] = last;
    cells[at + EXPIRY] = now + resetMs;
  }

  edit(record: CounterRecord, at: number, counter: Counter, edit: WindowEdit, now: number): void {
    const { history, refund, add = 0 } = edit;
    const used = usedAt(record, at, counter, now);
    if (history !== undefined && (used === 0 || used < history.atLeast)) {
      clear(record, at);
      for (const { agoMs, amount } of history.uses) addPart(record, at, counter, amount, now - agoMs);
    }
    let owed = refund !== undefined && refund.agoMs < counter.windowMs ? refund.amount : 0;
    for (let part = at + PARTS; part < record.endOf(at); part += PART_CELLS)
      if (record.get(part + LAST) >= now - (refund?.agoMs ?? 0)) owed -= refundFrom(record, at, part, owed);
    this.take(record, at, counter, add, now);
  }
}

/** Drops the parts that have left the window, and returns the total of the rest. */
function usedAt(record: CounterRecord, at: number, { windowMs }: Counter, now: number): number {
  const [first, end] = [at + PARTS, record.endOf(at)];
  let part = first;
  for (; part < end && record.get(part + LAST) + windowMs <= now; part += PART_CELLS)
    record.add(at + TOTAL, -record.get(part + AMOUNT));
  if (part > first) record.remove(at, first, part - first);
  return record.get(at + TOTAL);
}

function mayJoin(record: CounterRecord, part: number, counter: Counter, amount: number, now: number): boolean {
  const { limit, windowMs } = counter;
  const last = record.get(part + LAST);
  if (Math.floor((last * WINDOW_PARTS) / windowMs) === Math.floor((now * WINDOW_PARTS) / windowMs)) return true;
  const isSmall = record.get(part + AMOUNT) + amount <= limit * SMALL_PART_SHARE;
  return isSmall && now - record.get(part + FIRST) < windowMs * SMALL_PART_SPAN;
}

function addPart(record: CounterRecord, at: number, { windowMs }: Counter, amount: number, time: number): void {
  const part = record.append(at, PART_CELLS);
  const { cells } = record;
  record.add(at + TOTAL, amount);
  cells[part + AMOUNT] = amount;
  cells[part + FIRST] = cells[part + LAST] = time;
  cells[at + EXPIRY] = time + windowMs;
}

/** Returns how much of `amount` the part could give back. */
function refundFrom(record: CounterRecord, at: number, part: number, amount: number): number {
  const given = Math.min(amount, record.get(part + AMOUNT));
  record.add(part + AMOUNT, -given);
  record.add(at + TOTAL, -given);
  return given;
}

function clear(record: CounterRecord, at: number): void {
  record.remove(at, at + PARTS, record.endOf(at) - at - PARTS);
  record.cells[at + TOTAL] = record.cells[at + EXPIRY] = 0;
}
