import { Group as Row } from '@mantine/core';
import type { ReactNode } from 'react';
import { NONE, compact, count, percent, signedUsd, usd } from '../format/numbers';
import { LongTable } from '../components/long-table';
import { Bar, Notice, Truncated, Tag } from '../components/indicators';
import { Panel } from '../components/panel';
import { DIMENSIONS, METRICS, groupId, namesAmong, nounOf, type Dimension, type Group } from './groups';
import { coverageOf } from './periods';
import type { ReportData } from './read-report';
import { useServedModels, useUntagged } from './use-breakdowns';

const NOTES: Partial<Record<Dimension, string>> = {
  model: 'The requested model is the name that the client asked for. A fallback can serve it with another model.',
  tag: 'A request counts under each of its tags, so the rows can add up to more than the total. The chart leaves out untagged requests.',
};

export function UsageTable({ data }: { readonly data: ReportData }): ReactNode {
  const { report, totals } = data;
  const { by, metric } = report;
  const [untagged, served] = [useUntagged(report), useServedModels(report)];
  const ranked = [...data.ranked, ...(untagged.data?.items ?? [])];
  const servedNames = ({ model }: Group): string =>
    (served.data?.items ?? [])
      .filter((group) => group.model === model)
      .sort((a, b) => b.requests - a.requests)
      .flatMap(({ target_model }) => target_model ?? [])
      .join(', ');
  const nameOf = namesAmong(ranked, by);
  const { of, label } = METRICS[metric];
  const name = (group: Group): ReactNode => (
    <Row gap={8} wrap="nowrap" className="strong">
      <Truncated>{nameOf(group)}</Truncated>
      {group.unpriced_requests > 0 && <Tag tone="warn">{count(group.unpriced_requests)} unpriced</Tag>}
    </Row>
  );
  return (
    <>
      {NOTES[by] && <p className="dim small">{NOTES[by]}</p>}
      {untagged.isLoading && <Notice tone="plain">The untagged requests are still being counted.</Notice>}
      {untagged.error && <Notice tone="warn">The untagged row is missing. {untagged.error.message}</Notice>}
      {served.error && <Notice tone="warn">The served models are missing. {served.error.message}</Notice>}
      <Panel flush title={coverageOf(report)}>
        <LongTable
          label={`Usage by ${nounOf(by)}`}
          rows={ranked}
          keyOf={(group) => groupId(group, by)}
          columns={[
            { title: DIMENSIONS[by], cell: name },
            served.data?.isComplete === true && {
              title: 'Served by',
              hideOnPhone: true,
              cell: (group) => <Truncated>{servedNames(group) || NONE}</Truncated>,
            },
            {
              title: `Share of ${label.toLowerCase()}`,
              hideOnPhone: true,
              width: '22%',
              cell: (group) => <Share part={of(group)} all={of(totals)} />,
            },
            { title: 'Requests', numeric: true, cell: ({ requests }) => count(requests) },
            { title: 'Errors', numeric: true, hideOnPhone: true, cell: ({ errors }) => count(errors) },
            { title: 'Input', numeric: true, hideOnPhone: true, cell: ({ input_tokens }) => compact(input_tokens) },
            { title: 'Output', numeric: true, hideOnPhone: true, cell: ({ output_tokens }) => compact(output_tokens) },
            { title: 'Saved', numeric: true, hideOnPhone: true, cell: ({ saved_usd }) => usd(saved_usd) },
            { title: 'Spend', numeric: true, cell: ({ cost_usd }) => usd(cost_usd) },
            ranked.some(({ adjustment_usd }) => adjustment_usd !== 0) && {
              title: 'Adjustments',
              numeric: true,
              cell: ({ adjustment_usd }) => (adjustment_usd === 0 ? NONE : signedUsd(adjustment_usd)),
            },
          ]}
        />
      </Panel>
    </>
  );
}

function Share({ part, all }: { readonly part: number; readonly all: number }): ReactNode {
  return (
    <div style={{ display: 'grid', gridTemplateColumns: '1fr 3rem', gap: 8, alignItems: 'center' }}>
      <Bar share={part / (all || 1)} />
      <span className="dim small">{percent(part, all)}</span>
    </div>
  );
}
