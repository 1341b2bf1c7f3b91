import { Button } from '@mantine/core';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { allPages } from '../api/lists';
import { UrlCheck, useUrlProblem } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { METRICS, type Group } from './groups';
import { CHOICES, SETTINGS, toReport, type Report } from './report';
import { UsageChart } from './usage-chart';
import { UsageControls } from './usage-controls';
import { UsageTable, UsageTotals } from './usage-table';

export function UsagePage(): ReactNode {
  const [url, setUrl] = useUrlState(SETTINGS);
  const report = toReport(url, useMe().team === null ? 'team' : 'key');
  const { filter, by, step, metric, problem } = report;
  const urlProblem = useUrlProblem(SETTINGS, CHOICES) ?? problem;
  const query = useQuery({
    queryKey: ['usage', filter, by, step],
    queryFn: async () => {
      const grouped = (group_by: string): Promise<Group[]> =>
        allPages((page) => api.GET('/admin/v1/usage', { params: { query: { ...filter, ...page, group_by } } }));
      const all = dataOf(api.GET('/admin/v1/usage', { params: { query: filter } }));
      const [totals, groups, overTime] = await Promise.all([all, grouped(by), grouped(`${step},${by}`)]);
      return { totals, groups, overTime, fetchedReport: report };
    },
    enabled: urlProblem === undefined,
    placeholderData: keepPreviousData,
  });
  const download = useMutation({ mutationFn: () => saveCsv(report) });
  const action = (
    <Button
      variant="default"
      leftSection={<Download size={14} aria-hidden />}
      disabled={urlProblem !== undefined}
      aria-busy={download.isPending}
      onClick={() => download.mutate()}
    >
      Export CSV
    </Button>
  );
  return (
    <Page title="Usage" actions={action}>
      <UsageControls report={report} url={url} set={setUrl} />
      {download.error && <Notice tone="bad">{download.error.message}</Notice>}
      <UrlCheck names={SETTINGS} problem={urlProblem}>
        <QueryView query={query}>
          {({ totals, groups, overTime, fetchedReport }) => {
            const ranked = groups.toSorted((a, b) => METRICS[metric].of(b) - METRICS[metric].of(a));
            return groups.length === 0 ? (
              <Panel>
                <Empty title={totals.requests === 0 ? 'No usage matches' : 'None of these requests has a tag'}>
                  Try a longer time, or fewer filters.
                </Empty>
              </Panel>
            ) : (
              <>
                <UsageTotals totals={totals} />
                <UsageChart report={{ ...fetchedReport, metric }} ranked={ranked} overTime={overTime} />
                <UsageTable by={fetchedReport.by} metric={metric} ranked={ranked} totals={totals} />
              </>
            );
          }}
        </QueryView>
      </UrlCheck>
    </Page>
  );
}

async function saveCsv({ filter, by, step }: Report): Promise<void> {
  const query = { ...filter, group_by: `${step},${by}`, format: 'csv' } as const;
  const href = URL.createObjectURL(await dataOf(api.GET('/admin/v1/usage', { params: { query }, parseAs: 'blob' })));
  Object.assign(document.createElement('a'), { href, download: `usage-by-${step}-and-${by}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
