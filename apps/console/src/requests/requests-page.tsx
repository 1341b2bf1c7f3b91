import { Button, Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../api/client';
import { usePaged } from '../api/use-paged';
import { RANGES } from '../filters/ranges';
import { SWITCH, UrlCheck, isOn } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { Page } from '../parts/page';
import { Panel } from '../parts/panel';
import { Empty, Loaded } from '../parts/states';
import { More } from '../parts/table';
import { FILTERS, OpenById, RequestFilters, toQuery } from './request-filters';
import { RequestTable } from './request-table';

const LIVE_MS = 2000;

export function RequestsPage(): ReactNode {
  const [filters, setFilters] = useUrlState(FILTERS);
  const [{ live }, setUrl] = useUrlState(['live']);
  const isLive = isOn(live);
  const query = usePaged(
    ['requests', filters, isLive],
    (cursor) => api.GET('/admin/v1/requests', { params: { query: { ...toQuery(filters), cursor, limit: 50 } } }),
    isLive ? LIVE_MS : undefined,
  );
  const toggle = <Switch label="Live" checked={isLive} onChange={() => setUrl({ live: isLive ? undefined : '1' })} />;
  return (
    <Page
      title="Requests"
      actions={
        <>
          {toggle}
          <OpenById />
        </>
      }
    >
      <RequestFilters filters={filters} set={setFilters} />
      <Panel flush>
        <UrlCheck names={[...FILTERS, 'live']} choices={{ range: Object.keys(RANGES), live: SWITCH }}>
          <Loaded query={query}>
            {(rows) =>
              rows.length === 0 ? (
                <NoRequests isFiltered={Object.keys(filters).length > 0} />
              ) : (
                <>
                  <RequestTable rows={rows} />
                  {query.hasNextPage && !isLive && (
                    <More onClick={query.fetchNextPage} loading={query.isFetchingNextPage} />
                  )}
                </>
              )
            }
          </Loaded>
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
      Those that were refused for their key or their limits are only in the log.
    </Empty>
  );
}
