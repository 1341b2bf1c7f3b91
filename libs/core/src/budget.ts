import type { NanoUsd } from './money';

export const PERIODS = ['day', 'week', 'month', 'total'] as const;

export type Period = (typeof PERIODS)[number];

export const MAX_BUDGET_USD = 1e9;
export const DEFAULT_ALERTS: readonly number[] = [80];

export interface Budget {
  readonly limit: NanoUsd;
  readonly period: Period;
  /** Percentages of the limit. */
  readonly alerts: readonly number[];
}

export const DAY_MS = 86_400_000;

/** The period that holds `time`, in epoch milliseconds. Days are UTC's, and a week starts on Monday. */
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

/** A key or a team, as something that is limited and billed. */
export interface Holder {
  readonly kind: 'key' | 'team';
  /** For a team this can differ from the name, since no two teams ever have the same id. */
  readonly id: string;
  readonly name: string;
  readonly account: string;
}

/** The name under which a holder's counters and spend are stored. */
export function accountOf(kind: Holder['kind'], id: string): string {
  return `${kind}:${id}`;
}

/** What the ledger had, at some recent moment, for one period of one budget. */
export interface BudgetBalance {
  readonly start: number;
  readonly end: number;
  readonly spent: NanoUsd;
  /** Set aside for batches and background responses that have yet to be billed. */
  readonly held: NanoUsd;
}
