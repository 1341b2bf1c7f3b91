import { Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import type { paths } from '../api/schema';
import { SelectFilter, TextFilter, type TeamFilter } from '../filters/controls';
import { LEDGER_FILTERS, LedgerFilters, withUserId } from '../filters/ledger-filters';
import { RANGES, isRange, startOf } from '../filters/ranges';
import { TimeField, isTime } from '../filters/time-field';
import type { SetUrlState, UrlState } from '../filters/use-url-state';

export const FILTERS = [
  ...(['range', 'from', 'to', 'outcome', 'status', 'attempt', 'cache', 'model_contains', 'client_request_id'] as const),
  ...LEDGER_FILTERS,
] as const;

type Name = (typeof FILTERS)[number];
type Query = NonNullable<paths['/admin/v1/requests']['get']['parameters']['query']>;

export type Filters = UrlState<Name>;

/** Fetches a page of the requests that match the URL's filters. Invalid values are passed on for the API to reject. */
export async function readRequests({ range, ...rest }: Filters, page: Query): Promise<Schemas['RequestPage']> {
  const filter = await withUserId({ ...(rest as Query), from: isRange(range) ? startOf(range) : rest.from });
  return dataOf(api.GET('/admin/v1/requests', { params: { query: { ...filter, ...page } } }));
}

/** Returns the reason that the status code or the times in the URL are invalid, if they are. */
export function filtersProblem({ status, range, from, to }: Filters): string | undefined {
  if (status !== undefined && !/^[1-5]\d\d$/.test(status))
    return 'The status code must be one whole code, such as 503. For all failures, choose the outcome "Failed".';
  if (range !== undefined && (from ?? to) !== undefined)
    return `The address has both times and the range ${range}. Keep one.`;
  if (from !== undefined && !isTime(from)) return 'The start time is incomplete, or does not exist.';
  if (to !== undefined && !isTime(to)) return 'The end time is incomplete, or does not exist.';
  return Date.parse(to ?? '') <= Date.parse(from ?? '') ? 'The end time must be after the start time.' : undefined;
}

const TIMES = Object.entries(RANGES).map(([range, { label }]) => [range, label] as const);
const OUTCOMES = Object.entries({ '': 'Any outcome', ok: 'Succeeded', error: 'Failed', cancelled: 'Cancelled' });
const ATTEMPTS = Object.entries({ '': 'Any attempts', failed: 'A failed attempt' });
const CACHE = Object.entries({ '': 'Cached or not', hit: 'Cache hit', miss: 'Cache miss' });

export function RequestFilters({
  filters,
  set,
}: {
  readonly filters: Filters;
  readonly set: SetUrlState<Name>;
}): ReactNode {
  const bind = (name: Name): Parameters<typeof TeamFilter>[0] => ({
    value: filters[name],
    onChange: (value) => set({ [name]: value }),
  });
  const isFixed = (filters.from ?? filters.to) !== undefined;
  const fix = (): void =>
    set({
      range: undefined,
      from: isRange(filters.range) ? startOf(filters.range) : undefined,
      to: new Date(Math.ceil(Date.now() / 1000) * 1000).toISOString(),
    });
  return (
    <Group gap={8} className="filters">
      <SelectFilter
        label="Time"
        options={[['', 'Any time'], ...TIMES, ['fixed', 'Between times']]}
        value={isFixed ? 'fixed' : filters.range}
        onChange={(range) => (range === 'fixed' ? fix() : set({ range, from: undefined, to: undefined }))}
      />
      {isFixed ? (
        <>
          <TimeField label="Start, in your time zone" {...bind('from')} />
          <TimeField label="End, in your time zone" {...bind('to')} />
        </>
      ) : (
        <Button variant="default" title="Makes this page's link always show the same requests" onClick={fix}>
          Fix the range
        </Button>
      )}
      <SelectFilter label="Outcome" options={OUTCOMES} {...bind('outcome')} />
      <TextFilter label="Status code" {...bind('status')} />
      <SelectFilter label="Attempts" options={ATTEMPTS} {...bind('attempt')} />
      <SelectFilter label="Cache" options={CACHE} {...bind('cache')} />
      <TextFilter label="Client's request id" wide {...bind('client_request_id')} />
      <LedgerFilters
        url={filters}
        set={set}
        model={
          <>
            <TextFilter label="Model contains" {...bind('model_contains')} />
            {filters.model !== undefined && <TextFilter label="Exact model" {...bind('model')} />}
          </>
        }
      />
    </Group>
  );
}
