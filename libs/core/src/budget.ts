import type { NanoUsd } from './money';

export const PERIODS = ['day', 'week', 'month', 'total'] as const;

export type Period = (typeof PERIODS)[number];

export const MAX_BUDGET_USD = 1e9;
export const DEFAULT_ALERTS: readonly number[] = [80];

export interface Budget {
  readonly limit: NanoUsd;
  readonly period: Period;
  /** The percentages of the limit at which an alert is raised. */
  readonly alerts: readonly number[];
  /** The model, pattern or group that the budget is for. Absent if it is for all models. */
  readonly model: string | undefined;
  /** An amount that is added to the limit until a time, in epoch milliseconds. */
  readonly increase: { readonly amount: NanoUsd; readonly until: number } | undefined;
}

/** Returns a budget's limit at a moment, including any temporary increase. */
export function limitAt({ limit, increase }: Budget, time: number): NanoUsd {
  return increase !== undefined && time < increase.until ? limit + increase.amount : limit;
}

export const DAY_MS = 86_400_000;

/** Returns the period that contains `time`, in epoch milliseconds. Days follow UTC, and a week starts on Monday. */
export function periodAt(period: Period, time: number): { start: number; end: number } {
  const date = new Date(time);
  const day = time - (time % DAY_MS);
  const monday = day - ((date.getUTCDay() + 6) % 7) * DAY_MS;
  const month = (ahead: number): number => Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + ahead);
  switch (period) {
    case 'day':
      return { start: day, end: day + DAY_MS };
    case 'week':
      return { start: monday, end: monday + 7 * DAY_MS };
    case 'month':
      return { start: month(0), end: month(1) };
    case 'total':
      return { start: 0, end: Infinity };
  }
}

/** A recent reading of the ledger for one period of one budget. */
export interface BudgetBalance {
  readonly start: number;
  readonly end: number;
  /** The budget's limit, including any temporary increase. */
  readonly limit: NanoUsd;
  /** The cost of requests as they were first recorded. It never falls, so counters can use it as their floor. */
  readonly spent: NanoUsd;
  /** What repricings and adjustments have added to `spent`. A credit is negative. */
  readonly correction: NanoUsd;
  /** The amount reserved for batches and background responses that have not been billed yet. */
  readonly held: NanoUsd;
}
