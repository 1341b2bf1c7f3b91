import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, sharedSlotOf, type NanoUsd } from '@sluice/core';
import { BudgetReservedError } from './refusals';
import { isWithinShare } from './share';

/** A replica is not notified when another releases a reservation, so it polls at this interval. */
const POLL_MS = 100;

export interface BudgetWait {
  readonly reserved: Promise<void>;
  abort(error: GatewayError): void;
}

interface Waiter {
  readonly tenant: string;
  /** The amount already reserved, if the request is waiting to reserve more for a more expensive target. */
  readonly holds: NanoUsd;
  /** The additional amount that the request needs, as of its last refusal. */
  needs: NanoUsd;
  /** Tries to reserve again, and returns the refusal if that fails. */
  readonly retry: () => Promise<GatewayError | undefined>;
  readonly end: (refusal: GatewayError | undefined) => void;
  /** Set if the request times out or is aborted while a retry is under way. */
  abortedWith: GatewayError | undefined;
}

interface Queue {
  readonly waiters: Waiter[];
  retrying: Waiter | undefined;
  timer: NodeJS.Timeout | undefined;
}

/** Queues the requests that a budget could cover but for other requests' reservations, with one queue per budget. */
@Injectable()
export class BudgetQueue {
  /** The queues by budget id. A queue exists only while requests are waiting in it. */
  private readonly queues = new Map<string, Queue>();

  constructor(private readonly config: ConfigStore) {}

  /**
   * Retries until the reservation is made. Fails with `refusal` after the queue timeout, or if the queue is full.
   * In the queue of a budget that several tenants use, each may take only its share.
   */
  wait(refusal: BudgetReservedError, tenant: string, holds: NanoUsd, retry: Waiter['retry']): BudgetWait {
    const { queueTimeout, maxQueued } = this.config.current.settings;
    const { id, owner } = refusal.budget;
    const queue = this.queues.get(id) ?? { waiters: [], retrying: undefined, timer: undefined };
    const free = maxQueued - queue.waiters.length;
    const isShared = (sharedSlotOf(owner.account) ?? tenant) !== tenant;
    const own = isShared ? queue.waiters.filter((other) => other.tenant === tenant).length : 0;
    if (queueTimeout === 0 || free <= 0 || (own > 0 && !isWithinShare(own + 1, free - 1))) throw refusal;

    let waiter!: Waiter;
    // A retry that is under way may still succeed, and the request must learn of that reservation before it settles.
    const abort = (error: GatewayError): void =>
      queue.retrying === waiter ? void (waiter.abortedWith = error) : waiter.end(error);
    const reserved = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(abort, queueTimeout, refusal);
      const end = (outcome: GatewayError | undefined): void => {
        clearTimeout(timer);
        if (queue.waiters.includes(waiter)) queue.waiters.splice(queue.waiters.indexOf(waiter), 1);
        if (outcome === undefined) resolve();
        else reject(outcome);
      };
      waiter = { tenant, holds, needs: refusal.amounts.needed - holds, retry, end, abortedWith: undefined };
    });
    // A request that holds a reservation goes first, since those without one may be waiting for it to end.
    if (holds > 0) queue.waiters.unshift(waiter);
    else queue.waiters.push(waiter);
    this.queues.set(id, queue);
    if (queue.retrying === undefined) queue.timer ??= setTimeout(() => void this.advance(id), POLL_MS);
    return { reserved, abort };
  }

  /** Call when a request under this budget has settled, since a waiting request may now fit. */
  wake(id: string): void {
    if (this.queues.size > 0) void this.advance(id);
  }

  private async advance(id: string): Promise<void> {
    const queue = this.queues.get(id);
    if (queue === undefined || queue.retrying !== undefined) return;
    clearTimeout(queue.timer);
    queue.timer = undefined;
    // The first retry shows how much of the budget is free. Only requests that could fit in that are retried next.
    let free = Infinity;
    for (const waiter of [...queue.waiters]) {
      if (waiter.needs > free || !queue.waiters.includes(waiter)) continue;
      queue.retrying = waiter;
      const refusal = await waiter.retry().catch((error: unknown) => GatewayError.from(error));
      if (waiter.abortedWith === undefined && refusal instanceof BudgetReservedError && !isDeadlocked(queue, refusal)) {
        waiter.needs = refusal.amounts.needed - waiter.holds;
        if (refusal.budget.id === id) free = refusal.amounts.free;
      } else waiter.end(refusal && (waiter.abortedWith ?? refusal));
    }
    queue.retrying = undefined;
    if (queue.waiters.length === 0) this.queues.delete(id);
    else queue.timer = setTimeout(() => void this.advance(id), POLL_MS);
  }
}

/** True if every reservation belongs to a waiting request, so the one being retried must fail to unblock the rest. */
function isDeadlocked({ waiters, retrying }: Queue, { amounts }: BudgetReservedError): boolean {
  return (retrying?.holds ?? 0) > 0 && amounts.reserved <= waiters.reduce((sum, { holds }) => sum + holds, 0);
}
