import { Group, Stack } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, type Schemas } from '../api/client';
import { MAX_GROUPS, firstPages } from '../api/lists';
import { startOf, type Range } from '../filters/ranges';
import { pathWith } from '../filters/use-url-state';
import { compact, count, usd } from '../format/numbers';
import { Bar, Truncated } from '../components/indicators';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { namesAmong, nounOf } from '../usage/groups';

interface Props {
  readonly by: 'team' | 'key' | 'model';
  readonly range: Range;
  readonly team: string | undefined;
}

export function TopSpenders({ by, range, team }: Props): ReactNode {
  const query = useQuery({
    queryKey: ['top', by, range, team],
    queryFn: () =>
      firstPages((page) =>
        api.GET('/admin/v1/usage', { params: { query: { ...page, from: startOf(range), team, group_by: by } } }),
      ),
    select: ({ items, isComplete }) => ({
      isComplete,
      // A group that has only adjustments has no requests.
      groups: items
        .filter(({ requests }) => requests > 0)
        .sort((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || b.requests - a.requests)
        .slice(0, 5),
    }),
    placeholderData: keepPreviousData,
    refetchInterval: 30_000,
  });
  const row = (group: Schemas['UsageGroup'], i: number, groups: Schemas['UsageGroup'][]): ReactNode => (
    <div key={i}>
      <Group justify="space-between" wrap="nowrap" mb={4}>
        <Link
          to={pathWith('/requests', { range, team: group.team ?? team, model: group.model, key_id: group.key_id })}
          style={{ minWidth: 0 }}
        >
          <Truncated>{namesAmong(groups, by)(group)}</Truncated>
        </Link>
        <span style={{ flex: 'none' }}>
          <span className="dim small">{compact(group.requests)} req · </span>
          {usd(group.cost_usd)}
        </span>
      </Group>
      <Bar share={(group.cost_usd ?? 0) / (groups[0]?.cost_usd || 1)} />
    </div>
  );
  return (
    <Panel
      title={`Top ${nounOf(by)}s${query.data?.isComplete === false ? `, of the first ${count(MAX_GROUPS)} by id` : ''}`}
    >
      <QueryView query={query}>
        {({ groups }) =>
          groups.length === 0 ? <Empty title="Nothing in this time" /> : <Stack gap={10}>{groups.map(row)}</Stack>
        }
      </QueryView>
    </Panel>
  );
}
