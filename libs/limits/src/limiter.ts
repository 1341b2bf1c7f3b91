import { Injectable } from '@nestjs/common';
import { ConfigStore } from '@sluice/config';
import type { NanoUsd, BudgetBalance } from '@sluice/core';
import { Admission } from './admission';
import { PrincipalCounters, limitCounters, type Limited } from './principal-counters';
import { CounterStore, isDailyTokens, type Verdict } from './counters/counter';
import { promptTooLarge } from './refusals';

/** What a request may come to, as far as can be told before it is sent. */
export interface Demand {
  readonly inputTokens: number;
  /** Over all its choices. Absent if it has no cap. */
  readonly outputCap: number | undefined;
  /** For a batch, what all its lines come to. They count against daily limits only. */
  readonly batch?: { readonly inputTokens: number; readonly outputTokens: number };
}

/** Holds keys and teams to their limits and budgets: it reserves what a request may use, and settles to what it did. */
@Injectable()
export class Limiter {
  private readonly counters = new WeakMap<Limited, PrincipalCounters>();

  constructor(
    private readonly store: CounterStore,
    private readonly config: ConfigStore,
  ) {}

  /** `standings` are those of the caller's budgets, in their order, and `cost` is reserved of each. */
  admit(
    caller: Limited,
    id: string,
    demand: Demand,
    standings: readonly BudgetBalance[],
    cost: NanoUsd,
  ): Admission | Promise<Admission> {
    let known = this.counters.get(caller);
    if (!known?.isFor(standings)) this.counters.set(caller, (known = new PrincipalCounters(caller, standings, known)));
    const counters = known;
    const { leastTokens } = counters;
    if (leastTokens !== undefined && demand.inputTokens > leastTokens.limit)
      throw promptTooLarge(leastTokens, demand.inputTokens);
    const tokens = leastTokens === undefined ? 0 : this.tokensToReserve(leastTokens.limit, demand);
    const jobTokens = demand.batch === undefined ? 0 : batchTokens(counters, demand.batch);
    const ticket = {
      id,
      group: caller.hashSlot,
      counters: counters.all,
      tokens,
      jobTokens,
      cost,
      heldSince: undefined,
    };
    const verdict = this.store.reserve(ticket);
    return verdict instanceof Promise
      ? verdict.then((given) => new Admission(this.store, counters, ticket, given))
      : new Admission(this.store, counters, ticket, verdict);
  }

  /** Gives a refused admission if the caller has no room under some rate limit for any request at all. It takes nothing. */
  checkRates(caller: Limited, id: string): Admission | undefined | Promise<Admission | undefined> {
    const limits = this.counters.get(caller)?.all ?? caller.scopes.flatMap(limitCounters);
    const all = limits.filter(({ kind }) => kind === 'window');
    const ticket = { id, group: caller.hashSlot, counters: all, tokens: 0 };
    const refused = (verdict: Verdict): Admission | undefined =>
      verdict.admitted
        ? undefined
        : new Admission(this.store, { all, budgets: [], settlementMatters: false }, ticket, verdict);
    const verdict = this.store.check(ticket);
    return verdict instanceof Promise ? verdict.then(refused) : refused(verdict);
  }

  /** A cap is reserved in full. With none, or one that could never fit, a guess must leave room for other requests. */
  private tokensToReserve(limit: number, { inputTokens, outputCap = Infinity }: Demand): number {
    if (inputTokens + outputCap <= limit) return inputTokens + outputCap;
    const guess = Math.min(this.config.current.settings.reservedOutputTokens, Math.ceil(limit / 10));
    return Math.min(inputTokens + guess, limit);
  }
}

/** A batch whose responses might not fit the limit takes all of it, and one whose prompts do not is refused. */
function batchTokens({ all }: PrincipalCounters, { inputTokens, outputTokens }: NonNullable<Demand['batch']>): number {
  const [tightest] = all.filter(isDailyTokens).sort((a, b) => a.limit - b.limit);
  if (tightest === undefined) return 0;
  if (inputTokens > tightest.limit) throw promptTooLarge(tightest, inputTokens);
  return Math.min(inputTokens + outputTokens, tightest.limit);
}
