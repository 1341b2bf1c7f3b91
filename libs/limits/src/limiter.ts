import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import type { NanoUsd, BudgetBalance } from '@sluice/core';
import { Admission } from './admission';
import { countersOf, type AccountCounter, type LimitedPrincipal } from './principal-counters';
import { CounterStore, isDailyTokens, type Verdict } from './counters/counter';
import { promptTooLarge } from './refusals';

/** An estimate of the tokens that a request may use, made before it is sent. */
export interface Demand {
  readonly inputTokens: number;
  /** The output token cap, summed over all choices. Absent if the request has no cap. */
  readonly outputCap: number | undefined;
  /** For a batch, the totals of all its lines, which count against daily limits only. */
  readonly batch?: { readonly inputTokens: number; readonly outputTokens: number };
}

/** Enforces the limits and budgets of accounts by reserving a request's possible use, and settling it later. */
@Injectable()
export class Limiter {
  constructor(
    private readonly store: CounterStore,
    private readonly config: ConfigStore,
  ) {}

  /** `balances` are those of the principal's budgets, in the same order. `cost` is reserved on each budget. */
  admit(
    principal: LimitedPrincipal,
    demand: Demand,
    balances: readonly BudgetBalance[],
    cost: NanoUsd,
  ): Admission | Promise<Admission> {
    const counters = countersOf(principal, balances);
    let tightestTokenLimit: AccountCounter | undefined;
    for (const counter of counters)
      if (counter.unit === 'tokens' && counter.limit < (tightestTokenLimit?.limit ?? Infinity))
        tightestTokenLimit = counter;
    if (tightestTokenLimit !== undefined && demand.inputTokens > tightestTokenLimit.limit)
      throw promptTooLarge(tightestTokenLimit, demand.inputTokens);
    const tokens = tightestTokenLimit === undefined ? 0 : this.tokensToReserve(tightestTokenLimit.limit, demand);
    const jobTokens = demand.batch === undefined ? 0 : batchTokens(counters, demand.batch);
    const reservation = {
      group: principal.hashSlot,
      counters,
      tokens,
      jobTokens,
      cost,
      heldSince: undefined,
      shared: undefined,
    };
    const verdict = this.store.reserve(reservation);
    return verdict instanceof Promise
      ? verdict.then((given) => new Admission(this.store, reservation, given))
      : new Admission(this.store, reservation, verdict);
  }

  /** Returns a refused admission if a rate limit has no room for even the smallest request. Nothing is reserved. */
  checkRates(principal: LimitedPrincipal): Admission | undefined | Promise<Admission | undefined> {
    const counters = countersOf(principal).filter(({ kind }) => kind === 'window');
    const reservation = { group: principal.hashSlot, counters, tokens: 0 };
    const refused = (verdict: Verdict): Admission | undefined =>
      verdict.admitted ? undefined : new Admission(this.store, reservation, verdict);
    const verdict = this.store.check(reservation);
    return verdict instanceof Promise ? verdict.then(refused) : refused(verdict);
  }

  /**
   * An output cap is reserved in full. If there is none, or it could never fit the limit, a guess is reserved that
   * leaves room for other requests.
   */
  private tokensToReserve(limit: number, { inputTokens, outputCap = Infinity }: Demand): number {
    if (inputTokens + outputCap <= limit) return inputTokens + outputCap;
    const guess = Math.min(this.config.current.settings.reservedOutputTokens, Math.ceil(limit / 10));
    return Math.min(inputTokens + guess, limit);
  }
}

/** A batch whose output might exceed the daily limit reserves all of it. A batch whose input exceeds it is refused. */
function batchTokens(
  all: readonly AccountCounter[],
  { inputTokens, outputTokens }: NonNullable<Demand['batch']>,
): number {
  const [tightest] = all.filter(isDailyTokens).sort((a, b) => a.limit - b.limit);
  if (tightest === undefined) return 0;
  if (inputTokens > tightest.limit) throw promptTooLarge(tightest, inputTokens);
  return Math.min(inputTokens + outputTokens, tightest.limit);
}
