import { Button, Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { RANGES } from '../filters/ranges';
import { BOOLEAN_VALUES, UrlCheck, isOn } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { OpenById } from '../components/open-by-id';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { ShowMore } from '../components/table';
import { FILTERS, RequestFilters, toQuery } from './request-filters';
import { RequestTable } from './request-table';

const LIVE_MS = 2000;

export function RequestsPage(): ReactNode {
  const [filters, setFilters] = useUrlState(FILTERS);
  const [{ live }, setUrl] = useUrlState(['live']);
  const isLive = isOn(live);
  const query = usePaged(
    ['requests', filters, isLive],
    async (cursor) =>
      api.GET('/admin/v1/requests', { params: { query: { ...(await toQuery(filters)), cursor, limit: 50 } } }),
    isLive ? LIVE_MS : undefined,
  );
  const toggle = <Switch label="Live" checked={isLive} onChange={() => setUrl({ live: isLive ? undefined : '1' })} />;
  return (
    <Page
      title="Requests"
      actions={
        <>
          {toggle}
          <Button component={Link} to="/refusals" variant="default">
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
        <UrlCheck names={[...FILTERS, 'live']} choices={{ range: Object.keys(RANGES), live: BOOLEAN_VALUES }}>
          <QueryView query={query}>
            {(rows) =>
              rows.length === 0 ? (
                <NoRequests isFiltered={Object.keys(filters).length > 0} />
              ) : (
                <>
                  <RequestTable rows={rows} />
                  {query.hasNextPage && !isLive && (
                    <ShowMore onClick={query.fetchNextPage} loading={query.isFetchingNextPage} />
                  )}
                </>
              )
            }
          </QueryView>
        </UrlCheck>
      </Panel>
    </Page>
  );
}

function NoRequests({ isFiltered }: { readonly isFiltered: boolean }): ReactNode {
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
