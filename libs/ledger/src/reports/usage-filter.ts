import { DAY_MS } from '@sluice/core';
import type { UsageTotals } from '../rollups/amounts';
import { HOUR_MS } from '../rollups/row-groups';

export const GROUPINGS = [
  ...(['hour', 'day', 'month', 'team', 'key', 'model', 'tag'] as const),
  ...(['user', 'end_user', 'provider', 'target_model'] as const),
] as const;

export type Grouping = (typeof GROUPINGS)[number];

/** Only a time series, whose length is limited, can be grouped by minute. */
export type Group = Grouping | 'minute';

/** The end of a report that is open-ended. The time is the start of a day, so the daily sums cover the report. */
export const FOR_EVER = Date.UTC(10_000, 0);

export interface UsageFilter {
  /** The range in epoch milliseconds. `from` is included, and `to` is not. */
  readonly from: number;
  readonly to: number;
  readonly team?: string;
  readonly key_id?: string;
  readonly model?: string;
  readonly tag?: string;
  /** A user's id. */
  readonly user?: string;
  readonly end_user?: string;
  readonly provider?: string;
  readonly target_model?: string;
  /** `only` selects the requests with no tag. `include` adds them as a group to a report by tag. */
  readonly untagged?: 'only' | 'include';
}

export type Dimension = Exclude<keyof UsageFilter, 'from' | 'to' | 'untagged'>;

const DIMENSIONS = ['team', 'key_id', 'model', 'tag', 'user', 'end_user', 'provider', 'target_model'] as const;

export interface UsagePage {
  readonly groups: readonly Group[];
  /** The groups' values in the last row of the page before. */
  readonly after: readonly (string | number)[] | undefined;
  readonly limit: number;
  /** True to fill in `adjustment`. A group can then have adjustments and no request. */
  readonly withAdjustments?: boolean;
}

export type ReportTotals = UsageTotals & { readonly adjustment: number };

export interface UsageSums {
  readonly totals: ReportTotals;
  /** `values` are in the order of the groupings. A value that a request does not have is the empty string. */
  readonly groups: readonly { readonly values: readonly (string | number)[]; readonly sums: ReportTotals }[];
}

/** A part of a report's range, and the length of the sums that cover it. A span of 0 means the requests themselves. */
export type Part = [span: number, from: number, to: number];

export type Source = 'usage' | 'tag_usage' | 'target_usage' | 'requests';

const SOURCES: readonly (readonly [Source, readonly Dimension[]])[] = [
  ['usage', ['team', 'key_id', 'model']],
  ['tag_usage', ['team', 'key_id', 'model', 'tag']],
  ['target_usage', ['team', 'user', 'model', 'provider', 'target_model']],
];

/** Returns the dimensions that a report filters or groups by. */
export function dimensionsOf(filter: Partial<UsageFilter>, groups: readonly Group[]): Dimension[] {
  return DIMENSIONS.filter((name) => filter[name] !== undefined || groups.includes(name === 'key_id' ? 'key' : name));
}

/** Returns the smallest table that has all the dimensions of a report. */
export function sourceOf(filter: Partial<UsageFilter>, groups: readonly Group[]): Source {
  if (filter.untagged === 'only') return 'requests';
  const needed = dimensionsOf(filter, groups);
  return SOURCES.find(([, kept]) => needed.every((name) => kept.includes(name)))?.[0] ?? 'requests';
}

/** Returns the earliest time for which the report needs more detail than the daily sums have. */
export function detailFrom(filter: UsageFilter, groups: readonly Group[]): number {
  return partsOf(filter, groups).find(([span]) => span !== DAY_MS)?.[1] ?? Infinity;
}

export function partsOf({ from, to }: UsageFilter, groups: readonly Group[]): Part[] {
  if (groups.includes('minute')) return cover(from, to, []);
  return cover(from, to, groups.includes('hour') ? [HOUR_MS] : [DAY_MS, HOUR_MS]);
}

/** Whole days come from the daily sums, whole hours beside them from the hourly, and the rest (span 0) from the requests. */
function cover(from: number, to: number, [span, ...finer]: readonly number[]): Part[] {
  if (span === undefined) return [[0, from, to]];
  const [first, last] = [Math.ceil(from / span) * span, Math.floor(to / span) * span];
  if (first >= last) return cover(from, to, finer);
  return [
    ...(from < first ? cover(from, first, finer) : []),
    [span, first, last],
    ...(last < to ? cover(last, to, finer) : []),
  ];
}
