import {
  GatewayError,
  SHARED_SCOPE,
  describeAccount,
  formatUsd,
  refOf,
  type Account,
  type AccountBudget,
} from '@sluice/core';
import type { AccountCounter } from './principal-counters';
import { MINUTE, SLOT_WAIT_MS, reservedAmountOf, type Reading, type CounterReservation } from './counters/counter';

const PERIOD_ADJECTIVES = { day: 'daily', week: 'weekly', month: 'monthly', total: 'total' } as const;

/** The rest of a budget cannot cover the request, even if other requests release their reservations. */
export class BudgetSpentError extends GatewayError {
  constructor(
    readonly budget: AccountBudget,
    message: string,
  ) {
    super({
      kind: 'rate_limit',
      status: 429,
      code: 'insufficient_quota',
      message,
      final: true,
      refusedBy: refOf(budget.owner),
    });
  }
}

/** A budget could cover the request but for the reservations of other open requests. */
export class BudgetReservedError extends GatewayError {
  constructor(
    readonly budget: AccountBudget,
    /** The amount that the request needs, the total that open requests have reserved, and the budget still free. */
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
      refusedBy: refOf(budget.owner),
    });
  }

  /** Returns this error as the failure of one target, which is then skipped and may be waited for. */
  asFull(): GatewayError {
    return new GatewayError({
      kind: 'full',
      status: this.status,
      code: this.code,
      message: this.message,
      refusedBy: this.refusedBy,
    });
  }
}

export function concurrencyExceeded(account: Account, limit: number): GatewayError {
  const message = `Over the limit: ${describeAccount(account)} has a limit of ${limit} requests at once. Please try again in 1s.`;
  const code = 'concurrency_limit_exceeded';
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code,
    message,
    retryAfterMs: SLOT_WAIT_MS,
    statesRetryDelay: true,
    exceededLimit: 'concurrency',
    refusedBy: refOf(account),
  });
}

export function promptTooLarge(counter: AccountCounter, inputTokens: number): GatewayError {
  const message = `The prompt is about ${inputTokens} tokens, and ${describe(counter)}.`;
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code: 'request_exceeds_limit',
    message,
    final: true,
    refusedBy: refOf(counter.holder),
  });
}

/** Returns the error for a refused reservation, naming the limit or budget that will block the request longest. */
export function refusalOf(
  counters: readonly AccountCounter[],
  readings: readonly Reading[],
  reservation: CounterReservation,
): GatewayError {
  const { cost = 0 } = reservation;
  for (const [i, counter] of counters.entries()) {
    const { waitMs, spent } = readings[i] as Reading;
    if (waitMs > 0 && spent !== undefined && spent + cost > counter.limit) return budgetSpent(counter, spent, cost);
  }
  const retryAfterMs = Math.max(...readings.map(({ waitMs }) => waitMs));
  const index = readings.findIndex(({ waitMs }) => waitMs === retryAfterMs);
  const counter = counters[index] as AccountCounter;
  if (counter.kind === 'budget') return budgetReserved(counter, readings[index] as Reading, cost);
  const tokens = reservedAmountOf(counter, reservation);
  const need =
    counter.unit === 'tokens' && tokens > 0
      ? ` ${readings[index]?.used} are used or reserved, and this request needs ${tokens}.`
      : '';
  const message = `Over the limit: ${describe(counter)}.${need} Please try again in ${Math.ceil(retryAfterMs / 1000)}s.`;
  const code = counter.kind === 'slots' ? 'concurrency_limit_exceeded' : 'rate_limit_exceeded';
  // A long wait is marked as final, because Anthropic's SDKs would sleep for any retry delay, however long.
  return new GatewayError({
    kind: 'rate_limit',
    status: 429,
    code,
    message,
    retryAfterMs,
    statesRetryDelay: true,
    exceededLimit: counter.kind === 'slots' ? 'concurrency' : counter.unit === 'tokens' ? 'tokens' : 'requests',
    final: retryAfterMs > MINUTE,
    refusedBy: refOf(counter.holder),
  });
}

function budgetSpent(counter: AccountCounter, spent: number, cost: number): GatewayError {
  const end = counter.balance?.end ?? Infinity;
  const need =
    spent < counter.limit
      ? ` This request could cost $${formatUsd(cost)}, and a lower token cap would lower that.`
      : '';
  const renewal = end === Infinity ? '' : ` The budget starts again at ${new Date(end).toISOString()}.`;
  const held = counter.balance?.held ?? 0;
  const jobs = held === 0 ? '' : ` Unfinished batches and background responses hold $${formatUsd(held)}.`;
  const state = spansTeams(counter.holder)
    ? ' that cannot cover this request.'
    : `, and has spent $${formatUsd(spent + (counter.balance?.correction ?? 0))}.${jobs}`;
  const message = `Over the budget: ${describe(counter)}${state}${need}${renewal}`;
  return new BudgetSpentError(counter.budget as AccountBudget, message);
}

function budgetReserved(counter: AccountCounter, { used, spent = 0 }: Reading, cost: number): GatewayError {
  const message = `Over the budget for now: ${describe(counter)}, and open requests have reserved the $${formatUsd(cost)} that this one could cost. Please try again in 1s.`;
  return new BudgetReservedError(
    counter.budget as AccountBudget,
    { needed: cost, reserved: used - spent, free: counter.limit - used },
    message,
  );
}

/** Any key can be refused by these accounts, so a refusal must not tell it their budgets' amounts or their spend. */
function spansTeams({ kind, id }: Account): boolean {
  if (kind === 'customer') return id.endsWith(`/${SHARED_SCOPE}`);
  return kind === 'organization' || kind === 'tag' || kind === 'provider';
}

function describe(counter: AccountCounter): string {
  const { holder, limit, budget, balance } = counter;
  if (budget !== undefined && spansTeams(holder)) {
    const { period, model } = budget.budget;
    const scope = model === undefined ? '' : ` for the model "${model}"`;
    return `${describeAccount(holder)} has a ${PERIOD_ADJECTIVES[period]} budget${scope}`;
  }
  const what = balance === undefined ? `a limit of ${limit}` : `a budget of $${formatUsd(balance.limit)}`;
  return `${describeAccount(holder)} has ${what} ${unitLabel(counter)}`;
}

function unitLabel({ kind, unit, windowMs, budget }: AccountCounter): string {
  if (budget === undefined)
    return `${unit} ${kind === 'slots' ? 'at once' : windowMs === MINUTE ? 'a minute' : 'a day'}`;
  const { period, model } = budget.budget;
  return (period === 'total' ? 'in total' : `a ${period}`) + (model === undefined ? '' : ` for the model "${model}"`);
}
