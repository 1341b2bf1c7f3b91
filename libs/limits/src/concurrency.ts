import { Injectable } from '@nestjs/common';
import { MAX_LIMIT } from '@sluice/config';
import { countersOf, type LimitedPrincipal } from './principal-counters';
import { CounterStore, NO_USE, type CounterReservation } from './counters/counter';
import { concurrencyExceeded } from './refusals';

/**
 * Enforces `max_concurrent` from a request's headers to the last byte of its response. This replica counts that whole
 * span locally. Other replicas see the slot from admission to settlement, and outside that span only if the client is
 * slow, so that an ordinary request costs no extra call to Valkey.
 */
@Injectable()
export class Concurrency {
  /** The number of open requests of each account that has any. */
  private readonly open = new Map<string, number>();

  constructor(private readonly store: CounterStore) {}

  /** Throws a 429 if an account is at its limit. Returns `undefined` if none has one. */
  enter(principal: LimitedPrincipal): ConcurrencySlot | undefined {
    let isLimited = false;
    for (const holder of principal.limited) {
      const limit = holder.policy.limits.maxConcurrent;
      if (limit !== undefined && (this.open.get(holder.account) ?? 0) >= limit)
        throw concurrencyExceeded(holder, limit);
      isLimited ||= limit !== undefined;
    }
    return isLimited ? new ConcurrencySlot(this.open, this.store, principal) : undefined;
  }
}

/** A request's slot under its accounts' `max_concurrent`. */
export class ConcurrencySlot {
  private isOpen = true;
  private published: Promise<CounterReservation> | undefined = undefined;

  constructor(
    private readonly open: Map<string, number>,
    private readonly store: CounterStore,
    private readonly principal: LimitedPrincipal,
  ) {
    this.count(1);
  }

  /** Shows other replicas that the slot is held, while a slow client is sending its request or reading its response. */
  publish(): void {
    if (!this.store.isShared || !this.isOpen || this.published !== undefined) return;
    const slots = countersOf(this.principal).filter(({ kind }) => kind === 'slots');
    const counters = slots.map((counter) => ({ ...counter, limit: MAX_LIMIT }));
    const reservation = { group: this.principal.hashSlot, counters, tokens: 0 };
    this.published = Promise.resolve(this.store.reserve(reservation)).then(() => reservation);
  }

  /**
   * Undoes `publish`. Admission takes the shared slot itself, and must await this or it would count the request twice.
   */
  withdraw(): Promise<void> | undefined {
    const { published } = this;
    this.published = undefined;
    return published?.then((reservation) => this.store.settle(reservation, NO_USE));
  }

  /** Frees the slot. A second call does nothing. */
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
    } of this.principal.limited) {
      if (limits.maxConcurrent === undefined) continue;
      const count = (this.open.get(account) ?? 0) + change;
      if (count === 0) this.open.delete(account);
      else this.open.set(account, count);
    }
  }
}
