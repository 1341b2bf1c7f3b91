import { Injectable } from '@nestjs/common';
import { MAX_LIMIT } from '@sluice/config';
import { limitCounters, type Limited } from './principal-counters';
import { CounterStore, NO_USE, type CounterReservation } from './counters/counter';
import { tooManyAtOnce } from './refusals';

/**
 * Holds `max_concurrent` from a request's headers to the last byte of its response. This replica counts that whole span
 * by itself. Other replicas see the slot from admission to settlement, and outside that span once the client is slow,
 * so that an ordinary request costs no further call to Valkey.
 */
@Injectable()
export class Concurrency {
  /** By account, and only while it has a request open. */
  private readonly open = new Map<string, number>();

  constructor(private readonly store: CounterStore) {}

  /** Throws a 429 if the key or its team is at its limit. Returns `undefined` if neither has one. */
  enter(caller: Limited, requestId: string): ConcurrencySlot | undefined {
    let isLimited = false;
    for (const holder of caller.scopes) {
      const limit = holder.policy.limits.maxConcurrent;
      if (limit !== undefined && (this.open.get(holder.account) ?? 0) >= limit) throw tooManyAtOnce(holder, limit);
      isLimited ||= limit !== undefined;
    }
    return isLimited ? new ConcurrencySlot(this.open, this.store, caller, requestId) : undefined;
  }
}

/** One request's slot under its key's and its team's `max_concurrent`. */
export class ConcurrencySlot {
  private isOpen = true;
  private published: Promise<CounterReservation> | undefined = undefined;
  private publications = 0;

  constructor(
    private readonly open: Map<string, number>,
    private readonly store: CounterStore,
    private readonly caller: Limited,
    private readonly requestId: string,
  ) {
    this.count(1);
  }

  /** Shows other replicas that the slot is held, while a slow client is sending its request or reading its response. */
  publish(): void {
    if (!this.store.isShared || !this.isOpen || this.published !== undefined) return;
    const slots = this.caller.scopes.flatMap(limitCounters).filter(({ kind }) => kind === 'slots');
    const counters = slots.map((counter) => ({ ...counter, limit: MAX_LIMIT }));
    const id = `${this.requestId}:slow${++this.publications}`;
    const ticket = { id, group: this.caller.hashSlot, counters, tokens: 0 };
    this.published = Promise.resolve(this.store.reserve(ticket)).then(() => ticket);
  }

  /** Undoes `publish`. Admission takes the shared slot itself, and must wait for this or it would count the request twice. */
  withdraw(): Promise<void> | undefined {
    const { published } = this;
    this.published = undefined;
    return published?.then((ticket) => this.store.settle(ticket, NO_USE));
  }

  /** A second call does nothing. */
  release(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.count(-1);
    void this.withdraw();
  }

  private count(change: number): void {
    for (const {
      account,
      policy: { limits },
    } of this.caller.scopes) {
      if (limits.maxConcurrent === undefined) continue;
      const count = (this.open.get(account) ?? 0) + change;
      if (count === 0) this.open.delete(account);
      else this.open.set(account, count);
    }
  }
}
