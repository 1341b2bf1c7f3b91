import { LEDGER_FILTERS, type LedgerFilter } from '../filters/ledger-filters';
import { MONTHS, RANGES, boundsOf, dayAfter, isRange, startOf } from '../filters/ranges';
import type { UrlState } from '../filters/use-url-state';
import { daysProblem } from '../input/read-day';
import { DIMENSIONS, METRICS, type Dimension, type Metric } from './groups';

export const SETTINGS = ['range', 'from', 'to', 'by', 'step', 'metric', ...LEDGER_FILTERS] as const;

export const STEPS = { hour: 'Hourly', day: 'Daily', month: 'Monthly' } as const;

export const CHOICES = {
  range: [...Object.keys(RANGES), ...Object.keys(MONTHS), 'dates'],
  by: Object.keys(DIMENSIONS),
  step: Object.keys(STEPS),
  metric: Object.keys(METRICS),
};

export type Setting = (typeof SETTINGS)[number];

export interface Report {
  /** A named range, or `dates` to use the URL's `from` and `to`. */
  readonly range: string;
  readonly by: Dimension;
  readonly step: keyof typeof STEPS;
  readonly metric: Metric;
  readonly filter: UrlState<'from' | 'to' | LedgerFilter>;
  /** The reason that the report's dates are invalid, if they are. */
  readonly problem: string | undefined;
}

export function toReport(url: UrlState<Setting>, defaultDimension: Dimension): Report {
  const range = isRange(url.range) ? url.range : '30d';
  const hasDates = url.range === 'dates' || (url.range === undefined && (url.from ?? url.to) !== undefined);
  const problem = datesProblem(url, hasDates);
  const month = oneOf(MONTHS, url.range);
  const named = month === undefined ? { from: startOf(range) } : boundsOf(month);
  const times = hasDates && problem === undefined ? { from: url.from, to: url.to && dayAfter(url.to) } : named;
  return {
    range: hasDates ? 'dates' : (month ?? range),
    by: oneOf(DIMENSIONS, url.by) ?? defaultDimension,
    step: oneOf(STEPS, url.step) ?? (range === '24h' ? 'hour' : 'day'),
    metric: oneOf(METRICS, url.metric) ?? 'cost',
    filter: { ...times, ...Object.fromEntries(LEDGER_FILTERS.map((name) => [name, url[name]])) },
    problem,
  };
}

function datesProblem({ from, to, range }: UrlState<Setting>, hasDates: boolean): string | undefined {
  if (!hasDates) return (from ?? to) && `The address has both dates and the range ${range}. Keep one.`;
  return daysProblem(from, to);
}

function oneOf<Name extends string>(known: Readonly<Record<Name, unknown>>, text = ''): Name | undefined {
  return Object.hasOwn(known, text) ? (text as Name) : undefined;
}
