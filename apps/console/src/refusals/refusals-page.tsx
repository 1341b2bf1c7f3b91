import { Group } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { MAX_GROUPS, firstPages } from '../api/lists';
import { SelectFilter } from '../filters/controls';
import { KeyFilter } from '../keys/key-field';
import { keyLabels } from '../keys/key-labels';
import { withUserId } from '../filters/ledger-filters';
import { RANGES, isRange, startOf } from '../filters/ranges';
import { ReportTeamFilter } from '../filters/report-team-filter';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { count } from '../format/numbers';
import { UserFilter } from '../users/user-field';
import { Notice, Truncated } from '../components/indicators';
import { LongTable } from '../components/long-table';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';

type Refusals = Schemas['RefusalGroup'];

const PARAMETERS = ['range', 'by', 'team', 'user', 'key_id'] as const;
const TIMES = ['24h', '7d', '30d'] as const;

const GROUPINGS = {
  account: { title: 'Refused by', nameOf: (group: Refusals) => group.account ?? 'No account' },
  team: { title: 'Team', nameOf: (group: Refusals) => group.team ?? 'No team' },
  user: { title: 'User', nameOf: (group: Refusals) => group.user_name ?? 'No user' },
  key: { title: 'Key', nameOf: (group: Refusals) => group.key_name ?? 'No valid key' },
} as const;

const CHOICES = { range: TIMES, by: Object.keys(GROUPINGS) };

export function RefusalsPage(): ReactNode {
  const [{ range: givenRange, by: givenBy = '', ...filter }, setUrl] = useUrlState(PARAMETERS);
  const range = isRange(givenRange) ? givenRange : '24h';
  const by = (CHOICES.by.includes(givenBy) ? givenBy : 'account') as keyof typeof GROUPINGS;
  const query = useQuery({
    queryKey: ['refusals', range, by, filter],
    queryFn: async () => {
      const report = {
        ...(await withUserId(filter)),
        from: startOf(range),
        group_by: `${by === 'key' ? 'key,team' : by},reason`,
      };
      return firstPages((page) => api.GET('/admin/v1/refusals', { params: { query: { ...report, ...page } } }));
    },
    refetchInterval: 30_000,
  });
  const { title, nameOf } = GROUPINGS[by];
  const keys = keyLabels(
    (query.data?.items ?? []).flatMap(({ key_id: id, key_name: name, team }) => (id && name ? { id, name, team } : [])),
  );
  return (
    <Page title="Refusals" parent={{ title: 'Requests', to: '/requests' }}>
      <Group gap={8} className="filters">
        <SelectFilter
          label="Group by"
          options={CHOICES.by.map((name) => [name, `By ${name}`])}
          value={by}
          onChange={(value) => setUrl({ by: value })}
        />
        <SelectFilter
          label="Time"
          options={TIMES.map((name) => [name, RANGES[name].label])}
          value={range}
          onChange={(value) => setUrl({ range: value })}
        />
        <ReportTeamFilter value={filter.team} onChange={(team) => setUrl({ team })} />
        <UserFilter value={filter.user} onChange={(user) => setUrl({ user })} />
        <KeyFilter value={filter.key_id} onChange={(key_id) => setUrl({ key_id })} />
      </Group>
      {query.data?.isComplete === false && (
        <Notice tone="warn">
          Only the first {count(MAX_GROUPS)} rows by id are ranked, so the largest may be missing. Narrow the report to
          rank them all.
        </Notice>
      )}
      <Panel flush>
        <UrlCheck names={PARAMETERS} choices={CHOICES}>
          <QueryView query={query}>
            {({ items }) =>
              items.length === 0 ? (
                <Empty title="No refusals in this time">
                  Requests that are refused for a key, a limit, a budget or a block are counted here.
                </Empty>
              ) : (
                <LongTable
                  label="Refusals"
                  stackOnPhone
                  rows={items.toSorted((a, b) => b.refusals - a.refusals)}
                  columns={[
                    { title, cell: (group) => <Truncated>{keys.get(group.key_id ?? '') ?? nameOf(group)}</Truncated> },
                    { title: 'Reason', cell: ({ reason }) => <code>{reason}</code> },
                    { title: 'Refusals', numeric: true, cell: ({ refusals }) => count(refusals) },
                  ]}
                />
              )
            }
          </QueryView>
        </UrlCheck>
      </Panel>
    </Page>
  );
}
