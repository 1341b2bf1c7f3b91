import { Button } from '@mantine/core';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { MAX_GROUPS } from '../api/lists';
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
import { CHOICES, SETTINGS, toReport } from './report';
import { saveCsv } from './save-csv';
import { UsageChart } from './usage-chart';
import { UsageControls } from './usage-controls';
import { UsageTable } from './usage-table';
import { UsageTotals } from './usage-totals';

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
      {download.data && <Notice tone="warn">{download.data}</Notice>}
      <UrlCheck names={SETTINGS} problem={urlProblem}>
        <QueryView query={query}>
          {(data) =>
            data.ranked.length === 0 && data.totals.requests === 0 ? (
              <Panel>
                <Empty title="No usage matches">Try a longer time, or fewer filters.</Empty>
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
                {data.ranked.length > 0 && <UsageChart data={data} />}
                <UsageTable data={data} />
              </>
            )
          }
        </QueryView>
      </UrlCheck>
    </Page>
  );
}
