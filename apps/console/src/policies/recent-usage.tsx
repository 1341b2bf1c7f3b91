import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { Chart, seriesColor } from '../charts/chart';
import { startOf } from '../filters/ranges';
import { usd } from '../format/numbers';
import { stepLabel } from '../format/times';
import { TrafficStats } from '../overview/traffic-stats';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';

type Filter = Partial<Record<'team' | 'key_id' | 'user' | 'end_user' | 'tag', string>>;

export function RecentUsage({ of }: { readonly of: Filter }): ReactNode {
  const query = useQuery({
    queryKey: ['recent', of],
    queryFn: () =>
      dataOf(api.GET('/admin/v1/usage/series', { params: { query: { ...of, from: startOf('30d'), step: 'day' } } })),
  });
  return (
    <QueryView query={query}>
      {(series) =>
        series.requests === 0 ? (
          <Panel>
            <Empty title="No requests in the last 30 days" />
          </Panel>
        ) : (
          <>
            <h2 className="strong" style={{ fontSize: 'inherit', marginBottom: -8 }}>
              Last 30 days
            </h2>
            <TrafficStats totals={series} />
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
