import { SegmentedControl } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { TeamFilter } from '../filters/controls';
import { RANGES, isRange, startOf } from '../filters/ranges';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { MemberOverview } from '../self-service/member-overview';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { FirstRun } from './first-run';
import { TopBudgets } from './top-budgets';
import { TopSpenders } from './top-spenders';
import { TrafficCharts } from './traffic-charts';
import { hasTraffic, TrafficStats } from './traffic-stats';

const FILTERS = ['range', 'team'] as const;
/** The nearest range that the Refusals page offers. */
const REFUSAL_RANGES = { '1h': '24h', '24h': '24h', '7d': '7d', '30d': '30d', '90d': '30d' };

export function OverviewPage(): ReactNode {
  const { role, user } = useMe();
  return role === 'member' && user ? <MemberOverview user={user} /> : <TrafficOverview />;
}

function TrafficOverview(): ReactNode {
  const me = useMe();
  const [{ range: requestedRange, team }, setUrl] = useUrlState(FILTERS);
  const range = isRange(requestedRange) ? requestedRange : '24h';
  const query = useQuery({
    queryKey: ['series', range, team],
    queryFn: async () => {
      const { step } = RANGES[range];
      const read = (): Promise<Schemas['SeriesView']> =>
        dataOf(api.GET('/admin/v1/usage/series', { params: { query: { from: startOf(range), step, team } } }));
      const series = await read();
      if (series.requests > 0) return { series, step, isNew: false };
      const isNew = (await dataOf(api.GET('/admin/v1/usage'))).requests === 0;
      // The series is fetched again because the first request may have arrived between the two queries.
      return { series: isNew ? series : await read(), step, isNew };
    },
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.isNew ? 2000 : 30_000),
  });
  const actions = !query.data?.isNew && (
    <>
      <TeamFilter value={team} onChange={(value) => setUrl({ team: value })} />
      <SegmentedControl
        aria-label="Time"
        data={Object.keys(RANGES)}
        value={range}
        onChange={(value) => setUrl({ range: value })}
      />
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <UrlCheck names={FILTERS} choices={{ range: Object.keys(RANGES) }}>
        <QueryView query={query}>
          {({ series, step, isNew }) =>
            isNew ? (
              <FirstRun />
            ) : (
              <>
                <TrafficStats totals={series} refusalFilters={{ team, range: REFUSAL_RANGES[range] }} />
                {hasTraffic(series) ? (
                  <TrafficCharts points={series.data} step={step} />
                ) : (
                  <Panel>
                    <Empty title="No requests in this time">Choose a longer one to see earlier traffic.</Empty>
                  </Panel>
                )}
                <div className="grid trio">
                  <TopSpenders by={(team ?? me.team) ? 'key' : 'team'} range={range} team={team} />
                  <TopSpenders by="model" range={range} team={team} />
                  <TopBudgets team={team} />
                </div>
              </>
            )
          }
        </QueryView>
      </UrlCheck>
    </Page>
  );
}
