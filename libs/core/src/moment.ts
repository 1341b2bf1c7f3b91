export const MOMENT_EXPECTED =
  'a date such as 2027-01-31, which starts at midnight UTC, or a time with its zone such as 2027-01-31T18:00:00Z';

const FORM = /^([2-9]\d{3}-\d\d-\d\d|19[7-9]\d-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d))?$/;

/** Parses a date or time into epoch milliseconds. A time needs its zone, since replicas may be in different zones. */
export function parseMoment(text: string): number | undefined {
  const [, date] = FORM.exec(text) ?? [];
  const time = Date.parse(text);
  // `Date` would accept the 31st of February as a day in March.
  return date !== undefined && time >= 0 && new Date(date).toISOString().startsWith(date) ? time : undefined;
}
