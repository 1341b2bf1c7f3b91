import { Injectable } from '@nestjs/common';
import { TeamNames, resolveTeamName, resolveTeamId } from '@sluice/accounts';
import type { Principal } from '@sluice/auth';
import type { Fields } from '../../accounts/fields';
import { teamName } from '../../accounts/names';
import { groupBy } from '../../group-by';
import { readList, refuse } from '../request-input';
import { KeyFinder } from '../key-finder';
import { countPages, slicePage, readPage } from '../pages';
import { UserFinder } from '../users/user-finder';
import { aliasOf } from '../views';
import { DailySums, sumOf, type By, type DailySum } from './daily-sums';
import { dateOf, readSpan } from './span';

interface Entity {
  /** The names of the query parameters that list the entities to include, and those to exclude. */
  readonly only: string;
  readonly except?: string;
  readonly by: By;
  readonly pageSize: number;
  readonly of: (row: DailySum) => string | undefined;
}

const ENTITIES = {
  user: { only: 'user_id', by: 'user', pageSize: 50, of: ({ user }) => user },
  team: { only: 'team_ids', except: 'exclude_team_ids', by: 'team', pageSize: 10, of: ({ team }) => team?.team_id },
  tag: { only: 'tags', by: 'tag', pageSize: 10, of: ({ label }) => label },
  customer: {
    only: 'end_user_ids',
    except: 'exclude_end_user_ids',
    by: 'end_user',
    pageSize: 10,
    of: ({ label }) => label,
  },
} satisfies Record<string, Entity>;

@Injectable()
export class DailyActivity {
  constructor(
    private readonly sums: DailySums,
    private readonly keys: KeyFinder,
    private readonly users: UserFinder,
    private readonly teams: TeamNames,
  ) {}

  /** Builds a daily activity report. Each page holds whole days, latest first, and the totals cover only that page. */
  async report(principal: Principal, kind: keyof typeof ENTITIES, query: Fields): Promise<object> {
    const entity: Entity = ENTITIES[kind];
    const span = readSpan(query, false) ?? refuse('start_date', 'is required');
    const page = readPage(query, 'page_size', entity.pageSize);
    const [model, reference] = [query.text('model') ?? undefined, query.text('api_key')];
    const only = kind === 'user' ? [query.text(entity.only) ?? []].flat() : readList(query, entity.only);
    const except = entity.except === undefined ? [] : readList(query, entity.except);
    query.ignore('timezone');
    query.refuseUnread();
    const asked = kind === 'team' ? only.map((id) => resolveTeamName(principal, teamName(id))) : [];
    const team = await resolveTeamId(principal, asked.length === 1 ? asked[0] : undefined, this.teams);
    const key = reference ? await this.keys.find(principal, reference) : undefined;
    const filter = {
      ...{ ...span, team, model, key_id: key?.id },
      // A filter for a single entity lets the ledger use an index.
      ...(only.length === 1 &&
        kind !== 'team' && { [entity.by]: kind === 'user' ? await this.users.filterId(only[0]) : only[0] }),
    };
    const isWanted = (row: DailySum): boolean => {
      const name = entity.of(row) ?? '';
      return (only.length === 0 || only.includes(name) || kind === 'user') && !except.includes(name);
    };
    const rows = reference && !key ? [] : (await this.sums.byKey(filter, entity.by)).filter(isWanted);
    const ofProviders = rows.length === 0 ? [] : await this.sums.byProvider(filter, entity.by);
    const providers = new Map(groupBy(ofProviders?.filter(isWanted) ?? [], ({ day }) => day));
    const days = groupBy(rows, ({ day }) => day).sort(([a], [b]) => b - a);
    const shown = slicePage(days, page);
    const totals = Object.entries(metrics(shown.flatMap(([, ofDay]) => ofDay)));
    const total_pages = countPages(days.length, page);
    return {
      results: shown.map(([day, ofDay]) => ({
        date: dateOf(day),
        metrics: metrics(ofDay),
        breakdown: breakdown(ofDay, providers.get(day) ?? [], entity),
      })),
      metadata: {
        ...Object.fromEntries(totals.map(([name, value]) => [name.replace(/^(?:total_)?/, 'total_'), value])),
        ...(ofProviders === undefined && { providers_incomplete: true }),
        page: page.page,
        total_pages,
        has_more: page.page < total_pages,
      },
    };
  }
}

function metrics(rows: readonly DailySum[]): Record<string, number> {
  const [input, output] = [sumOf(rows, 'input_tokens'), sumOf(rows, 'output_tokens')];
  const [requests, errors] = [sumOf(rows, 'requests'), sumOf(rows, 'errors')];
  return {
    spend: sumOf(rows, 'cost') / 1e9,
    prompt_tokens: input,
    completion_tokens: output,
    cache_read_input_tokens: sumOf(rows, 'cache_read_tokens'),
    cache_creation_input_tokens: sumOf(rows, 'cache_write_tokens'),
    total_tokens: input + output,
    successful_requests: requests - errors,
    failed_requests: errors,
    api_requests: requests,
  };
}

function breakdown(rows: readonly DailySum[], ofProviders: readonly DailySum[], entity: Entity): object {
  const models = split(
    rows,
    ({ model }) => model,
    (part) => ({ metadata: {}, api_key_breakdown: byKey(part) }),
  );
  const entities = split(
    rows,
    (row) => entity.of(row) ?? 'Unassigned',
    (part) => ({
      metadata: entity === ENTITIES.team ? { team_alias: part[0]?.team?.team_alias ?? null } : {},
      api_key_breakdown: byKey(part),
    }),
  );
  return {
    models,
    model_groups: models,
    api_keys: byKey(rows),
    entities,
    providers: split(
      ofProviders,
      ({ provider }) => provider,
      () => ({ metadata: {}, api_key_breakdown: {} }),
    ),
    endpoints: {},
    mcp_servers: {},
  };
}

function byKey(rows: readonly DailySum[]): object {
  return split(
    rows,
    ({ token }) => token,
    ([row]) => ({
      metadata: { key_alias: aliasOf(row?.key), team_id: row?.team?.team_id ?? null },
    }),
  );
}

function split(
  rows: readonly DailySum[],
  nameOf: (row: DailySum) => string,
  more: (part: DailySum[]) => object,
): object {
  return Object.fromEntries(
    groupBy(rows, nameOf).map(([name, part]) => [name, { metrics: metrics(part), ...more(part) }]),
  );
}
