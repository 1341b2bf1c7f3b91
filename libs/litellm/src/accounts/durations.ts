import { DAY_MS, type Period } from '@sluice/core';
import type { Settings } from './facts';

/** LiteLLM aligns these durations to the calendar, as Sluice does. */
const PERIODS = new Map<string, Period>([
  ['1d', 'day'],
  ['24h', 'day'],
  ['7d', 'week'],
  ['1w', 'week'],
  ['30d', 'month'],
  ['1mo', 'month'],
]);
const UNITS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };

export const BUDGET_DURATIONS = [...PERIODS.keys()];

export function toPeriod(duration: string | null | undefined): Period | undefined {
  return duration == null ? 'total' : PERIODS.get(duration);
}

/** Returns the period for which spend is shown. LiteLLM allows a period without a budget. */
export function periodOf({ budget, litellm }: Settings): Period {
  return budget?.period ?? toPeriod(litellm?.budget_duration) ?? 'total';
}

export function spellPeriod(period: Period): string | null {
  return BUDGET_DURATIONS.find((text) => PERIODS.get(text) === period) ?? null;
}

export function durationOf(settings: Settings): string | null {
  const period = periodOf(settings);
  const spellings = [settings.litellm?.budget_duration, ...BUDGET_DURATIONS];
  return spellings.find((text) => text !== undefined && PERIODS.get(text) === period) ?? null;
}

/** Returns the time that is a duration such as `30d` or `1mo` after `time`. */
export function after(time: number, duration: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,10})(mo|[smhdw])$/.exec(duration) ?? [];
  if (amount === undefined) return undefined;
  const end = unit === 'mo' ? monthsAfter(time, +amount) : time + +amount * (UNITS[unit] as number);
  return end < Date.UTC(10_000, 0) ? end : undefined;
}

function monthsAfter(time: number, months: number): number {
  const date = new Date(time);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + months];
  const lastDay = new Date(Date.UTC(year, month + 1, 0)).getUTCDate();
  return Date.UTC(year, month, Math.min(date.getUTCDate(), lastDay)) + (time % DAY_MS);
}
