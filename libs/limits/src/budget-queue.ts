import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import { GatewayError, type NanoUsd } from '@sluice/core';
import { BudgetReservedError } from './refusals';

/** Nothing tells this replica when another gives a reservation back, so it asks again this often. */
const POLL_MS = 100;

export interface BudgetWait {
  readonly reserved: Promise<void>;
  abort(error: GatewayError): void;
}

interface Waiter {
  /** What the request has reserved already, when it waits to reserve more for a more expensive target. */
  readonly holds: NanoUsd;
  /** How much more it needs, as of its last refusal. */
  needs: NanoUsd;
  /** Tries to reserve again, and returns the refusal if that fails. */
  readonly retry: () => Promise<GatewayError | undefined>;
  readonly end: (refusal: GatewayError | undefined) => void;
  /** Set if the request times out or is given up while a retry is under way. */
  givenUpWith: GatewayError | undefined;
}

interface Line {
  readonly waiters: Waiter[];
  retrying: Waiter | undefined;
  timer: NodeJS.Timeout | undefined;
}

/** Requests that a budget could pay for, were it not for other requests' reservations. Each budget has its own line. */
@Injectable()
export class BudgetQueue {
  /** By account, and only while somebody waits. */
  private readonly lines = new Map<string, Line>();

  constructor(private readonly config: ConfigStore) {}

  /** Retries until the reservation is made. Rejects with `refusal` after the queue timeout, or if the line is full. */
  wait(refusal: BudgetReservedError, holds: NanoUsd, retry: Waiter['retry']): BudgetWait {
    const { queueTimeout, maxQueued } = this.config.current.settings;
    const { account } = refusal.holder;
    const line = this.lines.get(account) ?? { waiters: [], retrying: undefined, timer: undefined };
    if (queueTimeout === 0 || line.waiters.length >= maxQueued) throw refusal;

    let waiter!: Waiter;
    // A retry that is under way may yet reserve, and the request must know of that before it settles.
    const abort = (error: GatewayError): void =>
      line.retrying === waiter ? void (waiter.givenUpWith = error) : waiter.end(error);
    const reserved = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(abort, queueTimeout, refusal);
      const end = (outcome: GatewayError | undefined): void => {
        clearTimeout(timer);
        if (line.waiters.includes(waiter)) line.waiters.splice(line.waiters.indexOf(waiter), 1);
        if (outcome === undefined) resolve();
        else reject(outcome);
      };
      waiter = { holds, needs: refusal.amounts.needed - holds, retry, end, givenUpWith: undefined };
    });
    // A request that holds a reservation goes first, since those without one may be waiting for it to end.
    if (holds > 0) line.waiters.unshift(waiter);
    else line.waiters.push(waiter);
    this.lines.set(account, line);
    if (line.retrying === undefined) line.timer ??= setTimeout(() => void this.advance(account), POLL_MS);
    return { reserved, abort };
  }

  /** A request under this budget has settled, so the next in line may fit. */
  wake(account: string): void {
    if (this.lines.size > 0) void this.advance(account);
  }

  private async advance(account: string): Promise<void> {
    const line = this.lines.get(account);
    if (line === undefined || line.retrying !== undefined) return;
    clearTimeout(line.timer);
    line.timer = undefined;
    // The first retry shows how much is free, and only those who could fit in that are retried after it.
    let free = Infinity;
    for (const waiter of [...line.waiters]) {
      if (waiter.needs > free || !line.waiters.includes(waiter)) continue;
      line.retrying = waiter;
      const refusal = await waiter.retry().catch((error: unknown) => GatewayError.from(error));
      if (waiter.givenUpWith === undefined && refusal instanceof BudgetReservedError && !isDeadlocked(line, refusal)) {
        waiter.needs = refusal.amounts.needed - waiter.holds;
        if (refusal.holder.account === account) free = refusal.amounts.free;
      } else waiter.end(refusal && (waiter.givenUpWith ?? refusal));
    }
    line.retrying = undefined;
    if (line.waiters.length === 0) this.lines.delete(account);
    else line.timer = setTimeout(() => void this.advance(account), POLL_MS);
  }
}

/** Every reservation belongs to a request that is itself waiting, so the first must give up for the others to go on. */
function isDeadlocked({ waiters, retrying }: Line, { amounts }: BudgetReservedError): boolean {
  return (retrying?.holds ?? 0) > 0 && amounts.reserved <= waiters.reduce((sum, { holds }) => sum + holds, 0);
}
