import { Button } from '@mantine/core';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { saveFile } from '../api/save-file';
import { MAX_GROUPS } from '../api/lists';
import { withUserId } from '../filters/ledger-filters';
import { UrlCheck, useUrlProblem } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { count } from '../format/numbers';
import { Notice } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { useMe } from '../sign-in/me';
import { nounOf } from './groups';
import { readReport } from './read-report';
import { CHOICES, SETTINGS, toReport, type Report } from './report';
import { UsageChart } from './usage-chart';
import { UsageControls } from './usage-controls';
import { UsageTable, UsageTotals } from './usage-table';

export function UsagePage(): ReactNode {
  const [url, setUrl] = useUrlState(SETTINGS);
  const { role, team } = useMe();
  const report = toReport(url, role === 'member' ? 'model' : team === null ? 'team' : 'key');
  const { filter, by, step, metric, problem } = report;
  const urlProblem = useUrlProblem(SETTINGS, CHOICES) ?? problem;
  const query = useQuery({
    queryKey: ['usage', filter, by, step, metric],
    queryFn: () => readReport(report),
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
          {(data) =>
            data.ranked.length === 0 ? (
              <Panel>
                <Empty title={data.totals.requests === 0 ? 'No usage matches' : 'None of these requests has a tag'}>
                  Try a longer time, or fewer filters.
                </Empty>
              </Panel>
            ) : (
              <>
                <UsageTotals totals={data.totals} />
                {!data.isComplete && (
                  <Notice tone="warn">
                    There are more than {count(MAX_GROUPS)} {nounOf(data.report.by)}s. The totals cover them all, but
                    the chart and the table rank only the first {count(MAX_GROUPS)} by id, so the largest may be
                    missing. Narrow the report to rank them all.
                  </Notice>
                )}
                <UsageChart data={data} />
                <UsageTable by={data.report.by} metric={data.report.metric} ranked={data.ranked} totals={data.totals} />
              </>
            )
          }
        </QueryView>
      </UrlCheck>
    </Page>
  );
}

async function saveCsv({ filter, by, step }: Report): Promise<void> {
  const query = { ...(await withUserId(filter)), group_by: `${step},${by}`, format: 'csv' } as const;
  const csv = await dataOf(api.GET('/admin/v1/usage', { params: { query }, parseAs: 'blob' }));
  saveFile(csv, `usage-by-${step}-and-${by}.csv`);
}
