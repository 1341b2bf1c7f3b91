import { DAY_MS, isoTime } from '@sluice/core';
import { HOUR_MS } from '@sluice/ledger';

export interface RowRange {
  readonly from: string | null;
  readonly to: string | null;
  /** Whether the row covers less than its whole hour, day or month. Null if it has no period. */
  readonly partial: 'true' | 'false' | null;
}

/** Returns the time that a row of a report covers: the report's range so far, within the row's own period. */
export function rowRange(
  { from, to = Infinity }: { readonly from?: number; readonly to?: number },
  now: number,
  period: string | undefined,
  time: string | undefined,
): RowRange {
  const until = Math.min(to, Math.max(now, from ?? 0));
  if (period === undefined || time === undefined) return { from: isoTime(from), to: isoTime(until), partial: null };
  const [start, end] = [Date.parse(time), endOf(period, new Date(time))];
  const [first, last] = [Math.max(start, from ?? 0), Math.min(end, until)];
  return { from: isoTime(first), to: isoTime(last), partial: `${first > start || last < end}` };
}

function endOf(period: string, start: Date): number {
  if (period === 'month') return Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1);
  return start.getTime() + (period === 'day' ? DAY_MS : HOUR_MS);
}
