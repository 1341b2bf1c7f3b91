import type { GatewayError, NanoUsd } from '@sluice/core';
import type { PrincipalCounters } from './principal-counters';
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

/** What one request holds of its caller's limits and budgets. */
export class Admission {
  /** Names and values in turn, for the answer whatever it is. */
  readonly headers: readonly string[];
  readonly refusal: GatewayError | undefined;
  reserved: NanoUsd;
  /** What the tightest budget has neither spent nor set aside for jobs, as of the latest reservation. */
  left: NanoUsd;
  private tries = 0;
  private topUps: CounterReservation[] | undefined = undefined;

  constructor(
    private readonly store: CounterStore,
    private readonly counters: Pick<PrincipalCounters, 'all' | 'budgets' | 'settlementMatters'>,
    private readonly ticket: CounterReservation,
    { admitted, readings }: Verdict,
  ) {
    this.headers = rateLimitHeaders(counters.all, readings);
    this.refusal = admitted ? undefined : refusalOf(counters.all, readings, ticket);
    this.reserved = ticket.cost ?? 0;
    this.left = leftOf(counters.all, readings);
  }

  /** What a job that this request starts goes on holding of daily token limits. */
  get jobTokens(): number {
    const { counters, tokens, jobTokens = 0 } = this.ticket;
    return counters.some(isDailyTokens) ? tokens + jobTokens : 0;
  }

  /** Raises what is reserved of each budget to `cost`, or says why it cannot. */
  async topUp(cost: NanoUsd): Promise<GatewayError | undefined> {
    const { budgets } = this.counters;
    const topUps = (this.topUps ??= []);
    const { id, group } = this.ticket;
    const ticket = { id: `${id}+${this.tries++}`, group, counters: budgets, tokens: 0, cost: cost - this.reserved };
    const { admitted, readings } = await this.store.reserve(ticket);
    this.left = leftOf(budgets, readings);
    if (!admitted) return refusalOf(budgets, readings, { ...ticket, cost });
    topUps.push(ticket);
    this.reserved = cost;
    return undefined;
  }

  /** The client has left. Its next request must find room, though this one is not settled until its usage is known. */
  freeSlots(): void {
    void this.store.freeSlots(this.ticket);
  }

  /** Gives a promise only if the client's next request could depend on it. */
  settle(tokens: number, jobTokens: number, cost: NanoUsd): Promise<unknown> | undefined {
    const settled = this.store.settle(this.ticket, { requests: 1, tokens, jobTokens, cost });
    const released = this.topUps?.map((ticket) => Promise.resolve(this.store.settle(ticket, NO_USE)));
    if (!(settled instanceof Promise) || !this.counters.settlementMatters) return undefined;
    return released === undefined ? settled : Promise.all([settled, ...released]);
  }
}

function leftOf(counters: readonly Counter[], readings: readonly Reading[]): NanoUsd {
  let left = Infinity;
  for (let i = 0; i < counters.length; i++) {
    const { spent } = readings[i] as Reading;
    if (spent !== undefined) left = Math.min(left, (counters[i] as Counter).limit - spent);
  }
  return left;
}
