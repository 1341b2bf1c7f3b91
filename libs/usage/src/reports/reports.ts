import { Injectable } from '@nestjs/common';
import { DAY_MS, firstRequestIdAt, invalidRequest } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql } from '@sluice/storage';
import { toEntry, type LedgerEntry } from '../ledger/entry';
import { Ledger } from '../ledger/ledger';
import { ReplicaBacklogs } from '../ledger/replica-backlogs';
import { Retention } from '../ledger/retention';
import { MODEL_OF_ROW, SUMS, SUM_NAMES, type Sums } from '../ledger/rollups';
import type { LedgerRow } from '../ledger/row';
import { FOR_EVER, detailFrom, eachTag, usageQuery, type UsageFilter, type UsagePage } from './usage-query';

export interface UsageReport {
  readonly totals: Sums;
  /** What other replicas answered after this time may be missing. It is absent if there are none. */
  readonly completeUntil: number | undefined;
  /** `values` are in the order of the groupings. A request with no team has an empty one. */
  readonly groups: readonly { readonly values: readonly (string | number)[]; readonly sums: Sums }[];
}

/** One end user's day with one key and model. */
export type EndUserSums = Sums & Record<'end_user' | 'team' | 'key_id' | 'model', string> & { readonly day: number };

const EXACT = [
  'id',
  'team',
  'key_id',
  'model',
  'endpoint',
  'outcome',
  'status',
  'end_user',
  'client_request_id',
  'cache',
] as const;

export interface RequestFilter extends Partial<Record<(typeof EXACT)[number], string | number>> {
  readonly from: number | undefined;
  readonly to: number | undefined;
  readonly tag?: string;
  /** Any of these keys. */
  readonly keyIds?: readonly string[];
  readonly hasFailed?: boolean;
  /** How many to leave out at the start. */
  readonly offset?: number;
  /** The id of the last request of the page before. */
  readonly after: string | undefined;
  readonly limit: number;
}

/** Reads the ledger. Teams are given by id, in its filters and in its results. */
@Injectable()
export class Reports {
  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
    private readonly retention: Retention,
    private readonly replicas: ReplicaBacklogs,
  ) {}

  async usage(asked: Partial<UsageFilter>, page: UsagePage): Promise<UsageReport> {
    const isHourly = page.groups.includes('hour');
    const filter = { ...asked, from: asked.from ?? (isHourly ? this.retention.horizon : 0), to: asked.to ?? FOR_EVER };
    this.checkKept(detailFrom(filter, page.groups));
    await this.ledger.catchUp();
    const { storedUntil } = await this.replicas.others();
    return this.database.report(async (session) => {
      const [totals] = await session.rows<Sums>(usageQuery(session.kind, filter, { ...page, groups: [] }));
      const rows =
        page.groups.length === 0
          ? []
          : await session.rows<Sums & Record<string, string | number>>(usageQuery(session.kind, filter, page));
      const groups = rows.map((sums) => ({ values: page.groups.map((_, i) => sums[`g${i}`] ?? ''), sums }));
      return { totals: totals as Sums, groups, completeUntil: storedUntil };
    });
  }

  /** Newest first. */
  async requests(filter: RequestFilter): Promise<LedgerEntry[]> {
    const { limit, offset = 0 } = filter;
    await this.ledger.catchUp();
    const query = sql`select * from sluice.requests as r where ${this.where(filter)}
      order by id desc limit ${limit} offset ${offset}`;
    return (await this.database.report((session) => session.rows<LedgerRow>(query))).map(withTeamId);
  }

  async countRequests(filter: RequestFilter): Promise<number> {
    await this.ledger.catchUp();
    const query = sql`select count(*) as count from sluice.requests as r where ${this.where(filter)}`;
    return (await this.database.report((session) => session.rows<{ count: number }>(query)))[0]?.count ?? 0;
  }

  /** No daily sums are kept by end user, so this reads the requests themselves. */
  async byEndUser(filter: RequestFilter): Promise<EndUserSums[]> {
    if ((filter.from ?? 0) < this.retention.horizon) {
      const message = `End users are known only since ${new Date(this.retention.horizon).toISOString()}.`;
      throw invalidRequest('beyond_retention', message);
    }
    await this.ledger.catchUp();
    const columns = new Sql(`time - time % ${DAY_MS} as day, end_user, coalesce(team, '') as team, key_id,
      ${MODEL_OF_ROW} as model, ${SUM_NAMES.map((name) => `sum(${SUMS[name]}) as ${name}`).join(', ')}`);
    const query = sql`select ${columns} from sluice.requests as r where end_user is not null and ${this.where(filter)}
      group by 1, 2, 3, 4, 5 limit ${filter.limit}`;
    return this.database.report((session) => session.rows(query));
  }

  /** It rejects, and does not give `undefined`, if the request may be waiting in this replica's journal. */
  async request(id: string): Promise<LedgerEntry | undefined> {
    const read = async (): Promise<LedgerRow | undefined> =>
      (await this.database.rows<LedgerRow>(sql`select * from sluice.requests where id = ${id}`))[0];
    const row = (await read()) ?? (await this.ledger.catchUp().then(read));
    return row && withTeamId(row);
  }

  private where(filter: RequestFilter): Sql {
    const { from, to, tag, after, keyIds, hasFailed } = filter;
    const tags = new Sql(eachTag(this.database.kind));
    return allOf(
      ...EXACT.map((column) => equals(column, filter[column])),
      from !== undefined && sql`id >= ${firstRequestIdAt(from)}`,
      to !== undefined && sql`id < ${firstRequestIdAt(to)}`,
      after !== undefined && sql`id < ${after}`,
      tag !== undefined && sql`exists (select 1 from ${tags} where t.value = ${tag})`,
      keyIds && (keyIds.length === 0 ? sql`false` : sql`key_id in (${join(keyIds)})`),
      hasFailed !== undefined && (hasFailed ? sql`outcome = 'error'` : sql`outcome <> 'error'`),
    );
  }

  /** An answer from pruned rows would be too low, and look right. */
  private checkKept(time: number): void {
    const { horizon } = this.retention;
    if (time >= horizon) return;
    const message = `Before ${new Date(horizon).toISOString()} only whole days are kept. Give "from" and "to" as dates, and group by day or month.`;
    throw invalidRequest('beyond_retention', message);
  }
}

function withTeamId(row: LedgerRow): LedgerEntry {
  return { ...toEntry(row), team: row.team };
}
