import { Button, Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { RANGES } from '../filters/ranges';
import { BOOLEAN_VALUES, UrlCheck, isOn } from '../filters/url-check';
import { pathWith, useUrlState } from '../filters/use-url-state';
import { count } from '../format/numbers';
import { fullTime } from '../format/times';
import { Notice } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { OpenById } from '../components/open-by-id';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { ShowMore } from '../components/table';
import { FILTERS, RequestFilters, filtersProblem, type Filters } from './request-filters';
import { RequestTable } from './request-table';
import { MAX_LIVE_ROWS, useLiveFeed } from './use-live-feed';
import { useRequestSearch } from './use-request-search';

export function RequestsPage(): ReactNode {
  const [filters, setFilters] = useUrlState(FILTERS);
  const [{ live }, setUrl] = useUrlState(['live']);
  const { team, user, key_id } = filters;
  const isLive = isOn(live);
  const toggle = <Switch label="Live" checked={isLive} onChange={() => setUrl({ live: isLive ? undefined : '1' })} />;
  return (
    <Page
      title="Requests"
      actions={
        <>
          {toggle}
          <Button component={Link} to={pathWith('/refusals', { team, user, key_id })} variant="default">
            Refusals
          </Button>
          <OpenById
            label="Open a request by its id"
            placeholder="Open by request id"
            pathOf={(id) => `/requests/${encodeURIComponent(id)}`}
          />
        </>
      }
    >
      <RequestFilters filters={filters} set={setFilters} />
      <Panel flush>
        <UrlCheck
          names={[...FILTERS, 'live']}
          choices={{ range: Object.keys(RANGES), live: BOOLEAN_VALUES }}
          problem={filtersProblem(filters)}
        >
          {isLive ? <LiveRequests filters={filters} /> : <FoundRequests filters={filters} />}
        </UrlCheck>
      </Panel>
    </Page>
  );
}

function FoundRequests({ filters }: { readonly filters: Filters }): ReactNode {
  const query = useRequestSearch(filters);
  return (
    <QueryView query={query}>
      {({ rows, searchedBackTo }) => (
        <>
          {rows.length > 0 ? <RequestTable rows={rows} /> : searchedBackTo === null && <NoRequests filters={filters} />}
          {searchedBackTo !== null && (
            <Empty title={`No ${rows.length > 0 ? 'other ' : ''}request matches back to ${fullTime(searchedBackTo)}`}>
              Older requests have not been searched. Show more, or choose a time, a team, a user or a key.
            </Empty>
          )}
          {query.hasNextPage && <ShowMore onClick={query.fetchNextPage} loading={query.isFetchingNextPage} />}
        </>
      )}
    </QueryView>
  );
}

function LiveRequests({ filters }: { readonly filters: Filters }): ReactNode {
  return (
    <QueryView query={useLiveFeed(filters)}>
      {({ rows, searchedBackTo, hasGaps }) => (
        <>
          {hasGaps && (
            <Notice tone="warn">
              More than {count(MAX_LIVE_ROWS)} requests ended between two updates, so some are missing. Add a filter.
            </Notice>
          )}
          {searchedBackTo !== null && (
            <Notice tone="plain">The feed follows the requests that began after {fullTime(searchedBackTo)}.</Notice>
          )}
          {rows.length > 0 ? <RequestTable rows={rows} as={LongTable} /> : <NoRequests filters={filters} />}
        </>
      )}
    </QueryView>
  );
}

function NoRequests({ filters }: { readonly filters: Filters }): ReactNode {
  const isFiltered = Object.keys(filters).length > 0;
  const action = (
    <Button component={Link} to={isFiltered ? '/requests' : '/'} variant="default">
      {isFiltered ? 'Clear the filters' : 'Make the first call'}
    </Button>
  );
  return (
    <Empty title={isFiltered ? 'No request matches' : 'No requests yet'} action={action}>
      Requests that were refused for an invalid key or a limit are counted under Refusals.
    </Empty>
  );
}
