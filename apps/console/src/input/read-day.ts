import { FieldError } from './field-error';

/** The value of a date field whose entry is invalid, which the browser itself would report as blank. */
export const UNREADABLE_DAY = 'invalid';

/** True for a real calendar day in the form YYYY-MM-DD. `Date` alone would read 31 February as a day in March. */
export function isDay(text: string): boolean {
  const time = Date.parse(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

/** Returns the reason that a date is invalid, or `undefined` if it is valid or blank. */
export function dayProblem(label: string, text: string | undefined): string | undefined {
  if (!text) return undefined;
  if (text === UNREADABLE_DAY) return `${label}: the date is incomplete, or does not exist.`;
  if (!isDay(text)) return `${label}: "${text.slice(0, 40)}" is not a date that exists, written like 2027-01-31.`;
  return text < '1970' ? `${label}: ${text} is before 1970.` : undefined;
}

/** Returns the reason that a range from a first day to a last day is invalid, if it is. Either can be blank. */
export function daysProblem(first: string | undefined, last: string | undefined): string | undefined {
  const order = first && last && last < first ? 'The last day is before the first day.' : undefined;
  return dayProblem('First day', first) ?? dayProblem('Last day', last) ?? order;
}

/** Throws an error for the field unless its date is valid or blank. */
export function checkDay(label: string, text: string): void {
  const problem = dayProblem(label, text);
  if (problem !== undefined) throw new FieldError(label, problem.slice(label.length + 2), text);
}
