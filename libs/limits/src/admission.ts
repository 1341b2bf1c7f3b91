import type { AccountBudget, GatewayError, NanoUsd } from '@sluice/core';
import type { AccountCounter } from './principal-counters';
import {
  NO_USE,
  isDailyTokens,
  type Counter,
  type CounterStore,
  type Reading,
  type CounterReservation,
  type Verdict,
} from './counters/counter';
import { rateLimitHeaders } from './rate-limit-headers';
import { refusalOf } from './refusals';

interface AccountReservation extends CounterReservation {
  readonly counters: readonly AccountCounter[];
}

/** A request's reservation against its principal's limits and budgets, or the error that refused it. */
export class Admission {
  /** The rate limit headers, as alternating names and values. Error responses carry them too. */
  readonly headers: readonly string[];
  readonly refusal: GatewayError | undefined;
  reserved: NanoUsd;
  /** The tightest budget's limit, less its spend and its holds for jobs, as of the latest reservation. */
  remainingBudget: NanoUsd;
  private topUps: CounterReservation[] | undefined = undefined;

  constructor(
    private readonly store: CounterStore,
    private readonly reservation: AccountReservation,
    private readonly verdict: Verdict,
  ) {
    const { admitted, readings } = verdict;
    const { counters } = reservation;
    this.headers = rateLimitHeaders(counters, readings);
    this.refusal = admitted ? undefined : refusalOf(counters, readings, reservation);
    this.reserved = reservation.cost ?? 0;
    this.remainingBudget = remainingBudget(counters, readings);
  }

  /** The tokens that stay reserved against daily limits for a job that this request starts. */
  get jobTokens(): number {
    const { counters, tokens, jobTokens = 0 } = this.reservation;
    return counters.some(isDailyTokens) ? tokens + jobTokens : 0;
  }

  /** Returns what the counter of a budget showed as spent at admission. */
  spentOf({ id }: AccountBudget): NanoUsd {
    const index = this.reservation.counters.findIndex(({ budget }) => budget?.id === id);
    return this.verdict.readings[index]?.spent ?? 0;
  }

  /** Raises the reservation on each budget to `cost`. Returns the refusal if a budget cannot cover it. */
  async topUp(cost: NanoUsd): Promise<GatewayError | undefined> {
    const budgets = this.reservation.counters.filter(({ kind }) => kind === 'budget');
    const topUps = (this.topUps ??= []);
    const { group } = this.reservation;
    if (budgets.length === 0) return undefined;
    const reservation = {
      group,
      counters: budgets,
      tokens: 0,
      cost: cost - this.reserved,
    };
    const { admitted, readings } = await this.store.reserve(reservation);
    this.remainingBudget = remainingBudget(budgets, readings);
    if (!admitted) return refusalOf(budgets, readings, { ...reservation, cost });
    topUps.push(reservation);
    this.reserved = cost;
    return undefined;
  }

  /**
   * Frees the concurrency slots when the client disconnects. Its next request must not be refused while this one waits
   * for its usage to be settled.
   */
  freeSlots(): void {
    void this.store.freeSlots(this.reservation);
  }

  /**
   * Replaces the reservation with the actual use. Returns a promise only if admitting the client's next request could
   * depend on the settlement.
   */
  settle(tokens: number, jobTokens: number, cost: NanoUsd): Promise<unknown> | undefined {
    const settled = this.store.settle(this.reservation, { requests: 1, tokens, jobTokens, cost });
    const released = this.topUps?.map((reservation) => Promise.resolve(this.store.settle(reservation, NO_USE)));
    if (!(settled instanceof Promise) || !this.reservation.counters.some(isSettledLater)) return undefined;
    return released === undefined ? settled : Promise.all([settled, ...released]);
  }
}

/** True if admitting the next request can depend on how the previous one is settled. */
function isSettledLater({ kind, unit }: Counter): boolean {
  return kind === 'slots' || unit !== 'requests';
}

function remainingBudget(counters: readonly Counter[], readings: readonly Reading[]): NanoUsd {
  let left = Infinity;
  for (let i = 0; i < counters.length; i++) {
    const { spent } = readings[i] as Reading;
    if (spent !== undefined) left = Math.min(left, (counters[i] as Counter).limit - spent);
  }
  return left;
}
