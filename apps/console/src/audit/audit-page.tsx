import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, type Schemas } from '../api/client';
import { usePaged } from '../api/use-paged';
import { SelectFilter, TeamFilter, TextFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { NONE } from '../format/numbers';
import { fullTime, shortTime } from '../format/times';
import { useKeyNames } from '../keys/use-key-names';
import { Truncated } from '../components/indicators';
import { Page } from '../components/page';
import { Panel } from '../components/panel';
import { Empty, QueryView } from '../components/states';
import { ShowMore, Table } from '../components/table';
import { Changes } from './changes';

const ACTIONS = new Map([
  ['key.create', 'Created a key'],
  ['key.update', 'Changed a key'],
  ['key.rotate', 'Rotated a key'],
  ['key.revoke', 'Revoked a key'],
  ['team.create', 'Created a team'],
  ['team.update', 'Changed a team'],
  ['team.delete', 'Deleted a team'],
  ['cache.purge', 'Purged the cache'],
  ['learned_rules.forget', 'Forgot learned rules'],
  ['console.sign_in', 'Signed in'],
]);

const FILTERS = ['team', 'action', 'actor', 'target'] as const;

export function AuditPage(): ReactNode {
  const [filters, set] = useUrlState(FILTERS);
  const query = usePaged(['audit', filters], (cursor) =>
    api.GET('/admin/v1/audit', { params: { query: { ...filters, cursor, limit: 50 } } }),
  );
  return (
    <Page title="Audit">
      <Group gap={8} className="filters">
        <SelectFilter
          label="Action"
          options={[['', 'Any action'], ...ACTIONS]}
          value={filters.action}
          onChange={(action) => set({ action })}
        />
        <TeamFilter value={filters.team} onChange={(team) => set({ team })} />
        <TextFilter label="Who" value={filters.actor} onChange={(actor) => set({ actor })} />
        <TextFilter label="Key id or team" value={filters.target} onChange={(target) => set({ target })} />
      </Group>
      <Panel flush>
        <UrlCheck names={FILTERS}>
          <QueryView query={query}>
            {(entries) =>
              entries.length === 0 ? (
                <Empty title="No entry matches">Sign-ins, and changes to keys and teams, are listed here.</Empty>
              ) : (
                <>
                  <AuditTable entries={entries} />
                  {query.hasNextPage && <ShowMore onClick={query.fetchNextPage} loading={query.isFetchingNextPage} />}
                </>
              )
            }
          </QueryView>
        </UrlCheck>
      </Panel>
    </Page>
  );
}

function AuditTable({ entries }: { readonly entries: readonly Schemas['AuditView'][] }): ReactNode {
  const names = useKeyNames();
  const subject = ({ action, target }: Schemas['AuditView']): ReactNode => {
    const [kind] = action.split('.');
    if (kind !== 'key' && kind !== 'team') return <span className="dim">{target}</span>;
    return (
      <Link className="link" to={`/${kind}s/${encodeURIComponent(target)}`}>
        <Truncated>{(kind === 'key' && names.get(target)) || target}</Truncated>
      </Link>
    );
  };
  return (
    <Table
      label="Audit"
      stackOnPhone
      rows={entries}
      keyOf={({ id }) => id}
      columns={[
        { title: 'Time', cell: ({ time }) => <time title={fullTime(time)}>{shortTime(time)}</time> },
        {
          title: 'Who',
          cell: ({ actor }) => <Truncated>{names.has(actor) ? `${names.get(actor)} (${actor})` : actor}</Truncated>,
        },
        { title: 'Action', cell: ({ action }) => ACTIONS.get(action) ?? action },
        { title: 'Target', cell: subject },
        { title: 'Team', hideOnPhone: true, cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated> },
        {
          title: 'Changes',
          width: '44%',
          cell: ({ action, changes }) => <Changes action={action} changes={changes} />,
        },
      ]}
    />
  );
}
