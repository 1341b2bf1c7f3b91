import {
  LEASE_MS,
  PACE_BURST,
  SLOT_WAIT_MS,
  WINDOW_PARTS,
  type Counter,
  type CounterKind,
  type Reading,
  type WindowEdit,
} from './counter';

/** The state of one counter in memory. `counters.lua.ts` has the same arithmetic for Valkey. */
export interface Tally {
  /** Returns the time until there is room for `amount`. */
  waitMs(counter: Counter, amount: number, now: number): number;
  read(counter: Counter, now: number, waitMs: number): Reading;
  take(counter: Counter, amount: number, now: number): void;
  /** Replaces what was taken at `takenAt` with what was used. */
  correct(counter: Counter, taken: number, used: number, takenAt: number, now: number): void;
  /** Replaces the state with a reading from the shared store. */
  adopt(counter: Counter, reading: Reading, now: number): void;
  /**
   * True if the tally may be deleted. The method takes no `Counter`, since keeping one for the sweep would keep all of
   * its key's data in memory.
   */
  isIdle(now: number): boolean;
}

export class WindowTally implements Tally {
  private parts: { readonly index: number; amount: number; last: number }[] = [];
  private total = 0;

  constructor(private readonly windowMs: number) {}

  waitMs(counter: Counter, amount: number, now: number): number {
    let excess = this.read(counter, now, 0).used + amount - counter.limit;
    if (excess <= 0) return 0;
    const part = this.parts.find(({ amount: freed }) => (excess -= freed) <= 0);
    return part === undefined ? counter.windowMs : part.last + counter.windowMs - now;
  }

  read(_counter: Counter, now: number, waitMs: number): Reading {
    const used = this.usedAt(now);
    const last = this.parts.at(-1)?.last;
    return { used, waitMs, resetMs: last === undefined ? 0 : last + this.windowMs - now };
  }

  take(counter: Counter, amount: number, now: number): void {
    if (amount === 0) return;
    const index = partOf(counter, now);
    const part = this.parts.at(-1);
    this.total += amount;
    // Copy the array, because a push would leave V8's spare capacity for 16 more in every seldom-used key's counters.
    if (part?.index !== index) return void (this.parts = this.parts.concat({ index, amount, last: now }));
    part.amount += amount;
    part.last = now;
  }

  correct(counter: Counter, taken: number, used: number, takenAt: number, now: number): void {
    if (used >= taken) return this.take(counter, used - taken, now);
    const index = partOf(counter, takenAt);
    const part = this.parts.findLast((candidate) => candidate.index === index);
    if (part === undefined) return;
    const refund = Math.min(taken - used, part.amount);
    part.amount -= refund;
    this.total -= refund;
  }

  edit(counter: Counter, { history, refund, add = 0 }: WindowEdit, now: number): void {
    const used = this.usedAt(now);
    if (history !== undefined && (used === 0 || used < history.atLeast)) {
      this.parts = history.uses.map(({ agoMs, amount }) => ({
        index: partOf(counter, now - agoMs),
        amount,
        last: now - agoMs,
      }));
      this.total = history.uses.reduce((sum, { amount }) => sum + amount, 0);
    }
    let owed = refund !== undefined && refund.agoMs < this.windowMs ? refund.amount : 0;
    for (const part of this.parts) {
      const given = part.last >= now - (refund?.agoMs ?? 0) ? Math.min(owed, part.amount) : 0;
      owed -= given;
      part.amount -= given;
      this.total -= given;
    }
    this.take(counter, add, now);
  }

  /** A reading does not say when each use happened, so all of it is treated as being as recent as the last use. */
  adopt(counter: Counter, { used, resetMs }: Reading, now: number): void {
    this.parts =
      used === 0 ? [] : [{ index: partOf(counter, now), amount: used, last: now + resetMs - counter.windowMs }];
    this.total = used;
  }

  isIdle(now: number): boolean {
    return this.usedAt(now) === 0;
  }

  private usedAt(now: number): number {
    const { parts, windowMs } = this;
    while (parts[0] !== undefined && parts[0].last + windowMs <= now) this.total -= parts.shift()?.amount ?? 0;
    return this.total;
  }
}

class SlotTally implements Tally {
  private own = 0;
  /** The slots that other replicas were last known to hold. */
  private others = 0;
  private othersUntil = 0;

  waitMs(counter: Counter, _amount: number, now: number): number {
    return this.read(counter, now, 0).used < counter.limit ? 0 : SLOT_WAIT_MS;
  }

  read(_counter: Counter, now: number, waitMs: number): Reading {
    return { used: this.own + (now < this.othersUntil ? this.others : 0), waitMs, resetMs: 0 };
  }

  take(): void {
    this.own++;
  }

  correct(): void {
    // A transient tally may have been evicted since the slot was taken.
    this.own = Math.max(this.own - 1, 0);
  }

  adopt(_counter: Counter, { used }: Reading, now: number): void {
    this.others = Math.max(used - this.own, 0);
    this.othersUntil = now + LEASE_MS;
  }

  isIdle(now: number): boolean {
    return this.own === 0 && (this.others === 0 || now >= this.othersUntil);
  }
}

class PaceTally implements Tally {
  /** The time at which the steady rate catches up with all that has been granted. */
  private until = 0;

  waitMs({ windowMs }: Counter, _amount: number, now: number): number {
    return Math.max(Math.floor(this.until - now - windowMs * PACE_BURST) + 1, 0);
  }

  read(_counter: Counter, now: number, waitMs: number): Reading {
    const ahead = Math.max(Math.ceil(this.until - now), 0);
    return { used: ahead, waitMs, resetMs: ahead };
  }

  take({ windowMs, limit }: Counter, amount: number, now: number): void {
    this.until = Math.max(this.until, now) + (amount * windowMs) / limit;
  }

  correct(counter: Counter, taken: number, used: number, _takenAt: number, now: number): void {
    this.take(counter, used - taken, now);
  }

  adopt(_counter: Counter, { used }: Reading, now: number): void {
    this.until = now + used;
  }

  isIdle(now: number): boolean {
    return this.until <= now;
  }
}

class BudgetTally implements Tally {
  private spent = 0;
  private held = 0;
  /** The amount that other replicas were last known to have reserved. */
  private others = 0;
  private othersUntil = 0;
  private usedAt = -Infinity;

  constructor(private readonly windowMs: number) {}

  /** A request that costs nothing is admitted even if the budget is exhausted. */
  waitMs(counter: Counter, amount: number, now: number): number {
    return amount === 0 || this.read(counter, now, 0).used + amount <= counter.limit ? 0 : SLOT_WAIT_MS;
  }

  read({ floor = 0 }: Counter, now: number, waitMs: number): Reading {
    const spent = (this.spent = Math.max(this.spent, floor));
    this.usedAt = now;
    return { used: spent + this.held + (now < this.othersUntil ? this.others : 0), waitMs, resetMs: 0, spent };
  }

  take(_counter: Counter, amount: number): void {
    this.held += amount;
  }

  correct(_counter: Counter, taken: number, used: number): void {
    // A transient tally may have been evicted since the amount was reserved.
    this.held = Math.max(this.held - taken, 0);
    this.spent += used;
  }

  adopt(_counter: Counter, { used, spent = 0 }: Reading, now: number): void {
    this.spent = spent;
    this.others = Math.max(used - spent - this.held, 0);
    this.othersUntil = now + LEASE_MS;
    this.usedAt = now;
  }

  isIdle(now: number): boolean {
    return this.held === 0 && now - this.usedAt > this.windowMs;
  }
}

export const TALLIES: Readonly<Record<CounterKind, new (windowMs: number) => Tally>> = {
  window: WindowTally,
  slots: SlotTally,
  pace: PaceTally,
  budget: BudgetTally,
};

function partOf({ windowMs }: Counter, time: number): number {
  return Math.floor((time * WINDOW_PARTS) / windowMs);
}
