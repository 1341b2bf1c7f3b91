import { isDay } from '../input/read-day';

interface Days {
  readonly from?: string;
  readonly to?: string;
  readonly search?: string;
}

/** Turns days in the browser's time zone into the API's range. A search for a date means that day. */
export function toRangeQuery({ from, to, search }: Days): Days {
  if (search !== undefined && isDay(search)) {
    const first = from !== undefined && from > search ? from : search;
    return toRangeQuery({ from: first, to: to !== undefined && to < search ? to : search });
  }
  return { search, from: from && startOf(from, 0), to: to && startOf(to, 1) };
}

function startOf(day: string, daysLater: number): string {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.toISOString();
}
