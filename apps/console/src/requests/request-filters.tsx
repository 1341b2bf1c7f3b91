import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import type { paths } from '../api/schema';
import { SelectFilter, type TeamFilter } from '../filters/controls';
import { LEDGER_FILTERS, LedgerFilters, withUserId } from '../filters/ledger-filters';
import { RANGES, isRange, startOf } from '../filters/ranges';
import type { SetUrlState, UrlState } from '../filters/use-url-state';

export const FILTERS = ['range', 'outcome', 'cache', ...LEDGER_FILTERS] as const;

type Name = (typeof FILTERS)[number];
type Query = NonNullable<paths['/admin/v1/requests']['get']['parameters']['query']>;

/** Converts the URL's filters to an API query. Invalid values are passed on for the API to reject. */
export function toQuery({ range, ...rest }: UrlState<Name>): Promise<Query> {
  return withUserId({ ...(rest as Query), from: isRange(range) ? startOf(range) : undefined });
}

const TIMES = Object.entries(RANGES).map(([range, { label }]) => [range, label] as const);
const OUTCOMES = Object.entries({ '': 'Any outcome', ok: 'Succeeded', error: 'Failed', cancelled: 'Cancelled' });
const CACHE = Object.entries({ '': 'Cached or not', hit: 'Cache hit', miss: 'Cache miss' });

export function RequestFilters({
  filters,
  set,
}: {
  readonly filters: UrlState<Name>;
  readonly set: SetUrlState<Name>;
}): ReactNode {
  const bind = (name: Name): Parameters<typeof TeamFilter>[0] => ({
    value: filters[name],
    onChange: (value) => set({ [name]: value }),
  });
  return (
    <Group gap={8} className="filters">
      <SelectFilter label="Time" options={[['', 'Any time'], ...TIMES]} {...bind('range')} />
      <SelectFilter label="Outcome" options={OUTCOMES} {...bind('outcome')} />
      <SelectFilter label="Cache" options={CACHE} {...bind('cache')} />
      <LedgerFilters url={filters} set={set} />
    </Group>
  );
}
