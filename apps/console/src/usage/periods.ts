import { rangeLabel, stepLabel } from '../format/times';
import type { Report } from './report';

/** Describes the time that a report covers. */
export function coverageOf({ filter: { from, to } }: Report): string {
  if (from !== undefined) return rangeLabel(Date.parse(from), to === undefined ? Infinity : Date.parse(to));
  return to === undefined
    ? 'All time'
    : `Up to and including ${new Date(Date.parse(to) - 1).toISOString().slice(0, 10)} UTC`;
}

/** Labels the step that starts at `time`. A step that the report covers only in part is labelled with that part. */
export function periodLabel(time: string, { step, filter }: Report): string {
  const next = new Date(time);
  if (step === 'month') next.setUTCMonth(next.getUTCMonth() + 1);
  else next.setUTCHours(next.getUTCHours() + (step === 'day' ? 24 : 1));
  const [start, end] = [Date.parse(time), next.getTime()];
  const from = Math.max(start, Date.parse(filter.from ?? time));
  const to = filter.to === undefined ? end : Math.min(end, Date.parse(filter.to));
  if (from === start && to === end && end <= Date.now()) return stepLabel(time, step);
  return step === 'hour' ? `${stepLabel(time, step)}, so far` : rangeLabel(from, to);
}
