import { DAY_MS, parseMoment } from '@sluice/core';
import type { Fields } from '../../accounts/fields';
import { refuse } from '../request-input';

/** A time range that includes `from` and excludes `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

const MAX_DAYS = 3660;
const DATE = /^\d{4}-\d\d-\d\d$/;

/** Reads the range from `start_date` to the end of the day or second in `end_date`. A time with no zone is UTC. */
export function readSpan(query: Fields, takesTimes: boolean): Span | undefined {
  if (!query.text('start_date') && !query.text('end_date')) return undefined;
  const [from, to] = ['start_date', 'end_date'].map((name, isEnd) => {
    const text = query.text(name) ?? refuse(name, 'is required');
    const isDate = DATE.test(text);
    const zoned = text
      .replace(' ', 'T')
      .replace(' ', '+')
      .replace(/(?<=T[\d:.]+)$/, 'Z');
    const time = isDate || takesTimes ? parseMoment(zoned) : undefined;
    if (time === undefined) refuse(name, `must be YYYY-MM-DD${takesTimes ? ' or YYYY-MM-DD HH:MM:SS' : ''}`);
    return time + isEnd * (isDate ? DAY_MS : 1000);
  }) as [number, number];
  if (to <= from || to - from > MAX_DAYS * DAY_MS) refuse('end_date', `must be 0 to ${MAX_DAYS} days after start_date`);
  return { from, to };
}

export function dateOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
