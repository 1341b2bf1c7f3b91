export interface RangeFlags {
  readonly from?: string;
  readonly to?: string;
  readonly groupBy?: string;
}

const HOUR_MS = 3_600_000;

/**
 * Says which part of its hour, day or month a row of a usage report covers, or returns null if it covers all of it.
 * `time` is the start of that period. The gateway has already validated the flags.
 */
export function partialPeriod({ from, to, groupBy = '' }: RangeFlags, time: string, now: number): string | null {
  const start = new Date(time);
  const end = endOf(start, groupBy);
  const until = to === undefined ? Infinity : Date.parse(to);
  const parts = [
    from !== undefined && Date.parse(from) > start.getTime() && `from ${from}`,
    Math.min(until, now) < end && (until <= now ? `before ${to}` : 'so far'),
  ];
  return parts.filter(Boolean).join(', ') || null;
}

function endOf(start: Date, groupBy: string): number {
  if (groupBy.includes('month')) return Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1);
  return start.getTime() + (groupBy.includes('day') ? 24 : 1) * HOUR_MS;
}
