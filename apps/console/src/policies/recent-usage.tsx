import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas } from '../api/client';
import { Chart, seriesColor } from '../charts/chart';
import { startOf } from '../filters/ranges';
import { usd } from '../format/numbers';
import { stepLabel } from '../format/times';
import { hasTraffic, TrafficStats } from '../overview/traffic-stats';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';

type Filter = Partial<Record<'team' | 'key_id' | 'user' | 'end_user' | 'tag', string>>;

export function RecentUsage({ of }: { readonly of: Filter }): ReactNode {
  const query = useQuery({
    queryKey: ['recent', of],
    queryFn: () => readSeries(of),
  });
  return (
    <QueryView query={query}>
      {(series) =>
        !hasTraffic(series) ? (
          <Panel>
            <Empty title="No requests in the last 30 days" />
          </Panel>
        ) : (
          <>
            <h2 className="strong" style={{ fontSize: 'inherit', marginBottom: -8 }}>
              Last 30 days
            </h2>
            <TrafficStats totals={series} refusalFilters={{ ...of, range: '30d' }} />
            <Chart
              title="Spend by day"
              kind="bars"
              height={140}
              format={usd}
              series={[{ name: 'cost_usd', label: 'Spend', color: seriesColor(0) }]}
              points={series.data.map(({ time, cost_usd }) => ({ label: stepLabel(time, 'day'), cost_usd }))}
            />
          </>
        )
      }
    </QueryView>
  );
}

/** A series counts refusals only for teams and users, so a key's come from the report of refusals. */
async function readSeries(filter: Filter): Promise<Schemas['SeriesView']> {
  const { key_id } = filter;
  const from = startOf('30d');
  const [series, report] = await Promise.all([
    dataOf(api.GET('/admin/v1/usage/series', { params: { query: { ...filter, from, step: 'day' } } })),
    key_id === undefined
      ? undefined
      : dataOf(api.GET('/admin/v1/refusals', { params: { query: { key_id, from, limit: 1 } } })),
  ]);
  return { ...series, refusals: report?.refusals ?? series.refusals };
}
