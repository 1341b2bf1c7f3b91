const MINUTE = 60_000;
const STEP_MS = { minute: MINUTE, hour: 60 * MINUTE, day: 1440 * MINUTE };

export const RANGES = {
  '1h': { label: 'Last hour', step: 'minute', steps: 60 },
  '24h': { label: 'Last 24 hours', step: 'hour', steps: 24 },
  '7d': { label: 'Last 7 days', step: 'hour', steps: 168 },
  '30d': { label: 'Last 30 days', step: 'day', steps: 30 },
  '90d': { label: 'Last 90 days', step: 'day', steps: 90 },
} as const;

export type Range = keyof typeof RANGES;

export function isRange(text: string | undefined): text is Range {
  return text !== undefined && Object.hasOwn(RANGES, text);
}

/** Returns the start of a range, aligned so that its last step is the current one. */
export function startOf(range: Range): string {
  const { step, steps } = RANGES[range];
  return new Date((Math.floor(Date.now() / STEP_MS[step]) - steps + 1) * STEP_MS[step]).toISOString();
}

export const MONTHS = {
  'this-month': { label: 'This month', monthsAgo: 0 },
  'last-month': { label: 'Last month', monthsAgo: 1 },
} as const;

/** Returns the first day of a calendar month in UTC, and the first day of the next. */
export function boundsOf(month: keyof typeof MONTHS): { from: string; to: string } {
  const now = new Date();
  const start = (later: number): string =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - MONTHS[month].monthsAgo + later)).toISOString();
  return { from: start(0), to: start(1) };
}

/** Converts an inclusive last day, as people enter it, to the exclusive end that the API expects. */
export function dayAfter(day: string): string {
  return new Date(Date.parse(day) + STEP_MS.day).toISOString();
}
