import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas } from '../api/client';
import { usePaged } from '../api/use-paged';
import { SelectFilter, TeamFilter } from '../filters/controls';
import { UrlCheck } from '../filters/url-check';
import { useUrlState } from '../filters/use-url-state';
import { NONE } from '../format/numbers';
import { fullTime } from '../format/times';
import { FieldDiff } from '../history/field-diff';
import { DayField } from '../input/day-field';
import { daysProblem } from '../input/read-day';
import { KeyName } from '../keys/key-name';
import { SecretSafeFilter } from '../keys/secret-safe-filter';
import { AccountLink } from '../policies/account-link';
import { isKind } from '../policies/kinds';
import { UserName } from '../users/user-name';
import { Truncated } from '../components/indicators';
import { Page } from '../components/page';
import { PagedTable } from '../components/paged-table';
import { Panel } from '../components/panel';
import { Empty } from '../components/states';
import { ACTIONS } from './actions';
import { Actor } from './actor';
import { Changes } from './changes';
import { toRangeQuery } from './day-range';

const FILTERS = ['search', 'team', 'action', 'actor', 'target', 'from', 'to'] as const;

/** Matches the actions on the stored catalog. */
const IN_CATALOG = /^(?:stored_provider|stored_model|stored_mcp_server|drain|encryption)\./;

export function AuditPage(): ReactNode {
  const [filters, set] = useUrlState(FILTERS);
  const problem = daysProblem(filters.from, filters.to);
  const query = usePaged(['audit', filters], (cursor) =>
    api.GET('/admin/v1/audit', {
      params: { query: { ...filters, ...(problem === undefined && toRangeQuery(filters)), cursor, limit: 50 } },
    }),
  );
  return (
    <Page title="Audit">
      <Group gap={8} className="filters">
        <SecretSafeFilter label="Name, email or date" value={filters.search} onChange={(search) => set({ search })} />
        <SelectFilter
          label="Action"
          options={[['', 'Any action'], ...ACTIONS]}
          value={filters.action}
          onChange={(action) => set({ action })}
        />
        <TeamFilter value={filters.team} onChange={(team) => set({ team })} />
        <SecretSafeFilter label="Who" value={filters.actor} onChange={(actor) => set({ actor })} />
        <SecretSafeFilter label="Target's id" value={filters.target} onChange={(target) => set({ target })} />
        <DayField aria-label="First day" value={filters.from ?? ''} onChange={(from) => set({ from })} />
        <DayField aria-label="Last day" value={filters.to ?? ''} onChange={(to) => set({ to })} />
      </Group>
      <Panel flush>
        <UrlCheck names={FILTERS} problem={problem}>
          <PagedTable
            label="Audit"
            stackOnPhone
            query={query}
            empty={
              <Empty title="No entry matches">
                Sign-ins, corrections and changes to accounts, providers, models and MCP servers are listed here.
              </Empty>
            }
            keyOf={({ id }) => id}
            columns={[
              { title: 'Time', cell: ({ time }) => <time dateTime={time}>{fullTime(time)}</time> },
              { title: 'Who', cell: ({ actor }) => <Actor id={actor} /> },
              { title: 'Action', cell: ({ action }) => ACTIONS.get(action) ?? action },
              { title: 'Target', cell: (entry) => <Target entry={entry} /> },
              { title: 'Team', hideOnPhone: true, cell: ({ team }) => <Truncated>{team ?? NONE}</Truncated> },
              {
                title: 'Changes',
                width: '44%',
                cell: ({ action, changes }) =>
                  IN_CATALOG.test(action) ? (
                    <FieldDiff fields={changes} />
                  ) : (
                    <Changes action={action} changes={changes} />
                  ),
              },
            ]}
          />
        </UrlCheck>
      </Panel>
    </Page>
  );
}

function Target({ entry: { action, target, team } }: { readonly entry: Schemas['AuditView'] }): ReactNode {
  if (IN_CATALOG.test(action)) return <Truncated>{target}</Truncated>;
  const [kind] = action.split('.');
  if (!isKind(kind))
    return (
      <span className="dim">{target.startsWith('usr_') ? <UserName id={target} /> : <KeyName id={target} />}</span>
    );
  const isUser = kind === 'user' || kind === 'member';
  return (
    <AccountLink kind={action === 'member.delete' ? 'user' : kind} id={target} team={team}>
      {isUser ? <UserName id={target} /> : kind === 'key' ? <KeyName id={target} /> : <Truncated>{target}</Truncated>}
    </AccountLink>
  );
}
