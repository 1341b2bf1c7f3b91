import { GatewayError, formatUsd, type Account } from '@sluice/core';
import type { HeldCounter } from './principal-counters';
import { SLOT_WAIT_MS, wantedOf, type Reading, type CounterReservation } from './counters/counter';

const MINUTE = 60_000;

/** What is left of a budget cannot pay for the request, whatever becomes of others. */
export class BudgetSpentError extends GatewayError {
  constructor(
    readonly holder: Account,
    message: string,
  ) {
    super({ kind: 'rate_limit', status: 429, code: 'insufficient_quota', message, final: true });
  }
}

/** A budget could pay for the request, were it not for what open requests have reserved. */
export class BudgetReservedError extends GatewayError {
  constructor(
    readonly holder: Account,
    /** What the request needs, what all open requests have reserved of that budget, and what that leaves. */
    readonly amounts: Readonly<Record<'needed' | 'reserved' | 'free', number>>,
    message: string,
  ) {
    super({
      kind: 'rate_limit',
      status: 429,
      code: 'budget_reserved',
      message,
      retryAfterMs: SLOT_WAIT_MS,
      statesRetryDelay: true,
    });
  }

  /** The same refusal for one target, which is passed over and may be waited for. */
  asFull(): GatewayError {
    return new GatewayError({ kind: 'full', status: this.status, code: this.code, message: this.message });
  }
}

export function tooManyAtOnce({ kind, name }: Account, limit: number): GatewayError {
  const message = `Over the limit: the ${kind} "${name}" has a limit of ${limit} requests at once. Please try again in 1s.`;
  const code = 'concurrency_limit_exceeded';
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code,
    message,
    retryAfterMs: SLOT_WAIT_MS,
    statesRetryDelay: true,
    exceededLimit: 'concurrency',
  });
}

export function promptTooLarge(counter: HeldCounter, inputTokens: number): GatewayError {
  const message = `The prompt is about ${inputTokens} tokens, and ${describe(counter)}.`;
  return new GatewayError({ kind: 'rate_limit', status: 429, code: 'request_exceeds_limit', message, final: true });
}

/** Names what will keep the request out longest. */
export function refusalOf(
  counters: readonly HeldCounter[],
  readings: readonly Reading[],
  ticket: CounterReservation,
): GatewayError {
  const { cost = 0 } = ticket;
  for (const [i, counter] of counters.entries()) {
    const { waitMs, spent } = readings[i] as Reading;
    if (waitMs > 0 && spent !== undefined && spent + cost > counter.limit) return budgetSpent(counter, spent, cost);
  }
  const retryAfterMs = Math.max(...readings.map(({ waitMs }) => waitMs));
  const index = readings.findIndex(({ waitMs }) => waitMs === retryAfterMs);
  const counter = counters[index] as HeldCounter;
  if (counter.kind === 'budget') return budgetReserved(counter, readings[index] as Reading, cost);
  const tokens = wantedOf(counter, ticket);
  const need =
    counter.unit === 'tokens' && tokens > 0
      ? ` ${readings[index]?.used} are used or reserved, and this request needs ${tokens}.`
      : '';
  const message = `Over the limit: ${describe(counter)}.${need} Please try again in ${Math.ceil(retryAfterMs / 1000)}s.`;
  const code = counter.kind === 'slots' ? 'concurrency_limit_exceeded' : 'rate_limit_exceeded';
  // Anthropic's SDKs would sleep out any wait, however long.
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code,
    message,
    retryAfterMs,
    statesRetryDelay: true,
    exceededLimit: counter.kind === 'slots' ? 'concurrency' : counter.unit === 'tokens' ? 'tokens' : 'requests',
    final: retryAfterMs > MINUTE,
  });
}

function budgetSpent(counter: HeldCounter, spent: number, cost: number): GatewayError {
  const end = counter.standing?.end ?? Infinity;
  const need =
    spent < counter.limit
      ? ` This request could cost $${formatUsd(cost)}, and a lower token cap would lower that.`
      : '';
  const renewal = end === Infinity ? '' : ` The budget starts again at ${new Date(end).toISOString()}.`;
  const held = counter.standing?.held ?? 0;
  const jobs = held === 0 ? '' : ` Unfinished batches and background responses hold $${formatUsd(held)}.`;
  const message = `Over the budget: ${describe(counter)}, and has spent $${formatUsd(spent)}.${jobs}${need}${renewal}`;
  return new BudgetSpentError(counter.holder, message);
}

function budgetReserved(counter: HeldCounter, { used, spent = 0 }: Reading, cost: number): GatewayError {
  const message = `Over the budget for now: ${describe(counter)}, and open requests have reserved the $${formatUsd(cost)} that this one could cost. Please try again in 1s.`;
  return new BudgetReservedError(
    counter.holder,
    { needed: cost, reserved: used - spent, free: counter.limit - used },
    message,
  );
}

function describe({ holder, kind, limit, words, standing }: HeldCounter): string {
  const what = kind === 'budget' ? `a budget of $${formatUsd(limit + (standing?.held ?? 0))}` : `a limit of ${limit}`;
  return `the ${holder.kind} "${holder.name}" has ${what} ${words}`;
}
