import { NONE } from './numbers';

export type Step = 'minute' | 'hour' | 'day' | 'month';

const format = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat('en-US', { hourCycle: 'h23', ...options });
const DATE = { month: 'short', day: 'numeric' } as const;
const CLOCK = { hour: '2-digit', minute: '2-digit' } as const;

const full = format({ ...DATE, ...CLOCK, year: 'numeric', second: '2-digit', timeZoneName: 'short' });
const dated = format({ ...DATE, ...CLOCK, second: '2-digit' });
const today = format({ ...CLOCK, second: '2-digit' });
const utcDays = format({ ...DATE, year: 'numeric', timeZone: 'UTC' });
const utcTimes = format({ ...DATE, ...CLOCK, year: 'numeric', timeZone: 'UTC' });

const DAY_MS = 86_400_000;

/** The label format for each step. Days and months are in UTC, as they are in the ledger. */
const STEPS: Readonly<Record<Step, Intl.DateTimeFormat>> = {
  minute: format(CLOCK),
  hour: format({ ...DATE, ...CLOCK }),
  day: format({ ...DATE, timeZone: 'UTC' }),
  month: format({ month: 'short', year: 'numeric', timeZone: 'UTC' }),
};

export function fullTime(time: string | null): string {
  return time === null ? NONE : full.format(new Date(time));
}

export function shortTime(time: string): string {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? today : dated).format(date);
}

export function stepLabel(time: string, step: Step): string {
  return STEPS[step].format(new Date(time)) + (step === 'day' ? ' UTC' : '');
}

/** Describes a range in UTC, by its days if it has only whole ones. `to` is exclusive. */
export function rangeLabel(from: number, to: number): string {
  const isUnfinished = to > Date.now();
  const isWholeDays = from % DAY_MS === 0 && (isUnfinished || to % DAY_MS === 0);
  const end = isUnfinished ? Math.max(from, Date.now()) : to - Number(isWholeDays);
  return `${(isWholeDays ? utcDays : utcTimes).formatRange(from, end)} UTC${isUnfinished ? ', so far' : ''}`;
}
