import {
  ORGANIZATION_ID,
  SHARED_SCOPE,
  accountOf,
  customerCode,
  customerId,
  customerScope,
  firstRequestIdAt,
  storableText,
  type AccountKind,
} from '@sluice/core';
import { Sql, allOf, join, sql, type Database } from '@sluice/storage';
import { HOUR_MS } from './row-groups';

const BATCH = 500;

export interface LimitedAccount {
  readonly kind: AccountKind;
  readonly id: string;
  /** Only a customer needs its name, which is the end user. */
  readonly name?: string;
}

/** What one account used of its daily limits in one hour. */
export interface HourlyUsage {
  /** The start of the hour, in epoch milliseconds. */
  readonly start: number;
  /** The number of requests, without internal calls and the bills of jobs. */
  readonly requests: number;
  /** The number of input and output tokens, without internal calls. The bills of jobs are included. */
  readonly tokens: number;
}

type Found = HourlyUsage & { readonly id: string };

/** The table that has each kind's hourly sums, and the SQL for an account's id in it. */
const SOURCES = {
  key: ['usage', 'key_id'],
  team: ['usage', 'team'],
  tag: ['tag_usage', 'tag'],
  user: ['target_usage', 'user_id'],
  member: ['target_usage', "user_id || '/' || team"],
  organization: ['usage', `'${ORGANIZATION_ID}'`],
} as const;

export async function readDailyUsage(
  database: Database,
  accounts: readonly LimitedAccount[],
  since: number,
): Promise<HourlyUsage[][]> {
  const first = since - (since % HOUR_MS);
  const found = new Map(accounts.map(({ kind, id }) => [accountOf(kind, id), new Map<number, HourlyUsage>()]));
  for (const kind of new Set(accounts.map((account) => account.kind))) {
    if (kind === 'provider') continue;
    const names = accounts.flatMap((one) => (one.kind !== kind ? [] : kind === 'customer' ? (one.name ?? []) : one.id));
    for (const left = [...new Set(names)]; left.length > 0;) {
      const batch = left.splice(0, BATCH);
      const rows = await (kind === 'customer'
        ? ofEndUsers(database, batch, first)
        : ofSums(database, kind, batch, first));
      for (const { id, start, requests, tokens } of rows) {
        const hours = found.get(accountOf(kind, id));
        const old = hours?.get(start) ?? { requests: 0, tokens: 0 };
        hours?.set(start, { start, requests: old.requests + requests, tokens: old.tokens + tokens });
      }
    }
  }
  return accounts.map(({ kind, id }) =>
    [...(found.get(accountOf(kind, id))?.values() ?? [])].sort((a, b) => a.start - b.start),
  );
}

function ofSums(database: Database, kind: keyof typeof SOURCES, ids: string[], first: number): Promise<Found[]> {
  // Listing the hours lets the primary key be used as far as `team`. The next hour allows for a clock that is ahead.
  const hours: number[] = [];
  for (let start = first; start <= Math.max(Date.now(), first) + HOUR_MS; start += HOUR_MS) hours.push(start);
  const [table, column] = SOURCES[kind].map((text) => new Sql(text)) as [Sql, Sql];
  // Without the hint, SQLite reads every key's sums for these hours.
  const hint = new Sql(kind === 'key' && database.kind === 'sqlite' ? 'indexed by usage_by_key' : '');
  const where = allOf(sql`span = 3600 and start in (${join(hours)})`, sql`${column} in (${join(ids)})`);
  return database.rows(sql`select ${column} as id, start, sum(requests - exempt_requests) as requests,
      sum(input_tokens + output_tokens - exempt_tokens) as tokens
    from sluice.${table} ${hint} where ${where} group by 1, 2`);
}

/** No sums are kept by end user. A made-up one costs one probe of an index, and a real one its requests of a day. */
async function ofEndUsers(database: Database, endUsers: string[], first: number): Promise<Found[]> {
  const stored = endUsers.map(storableText);
  const isExempt = new Sql(`details like '%"parent_id":"%'`);
  const rows = await database.rows<HourlyUsage & { end_user: string; team: string | null; user_id: string | null }>(sql`
    select end_user, team, user_id, time - time % 3600000 as start,
      sum(case when ${isExempt} then 0 else 1 end) as requests,
      sum(case when ${isExempt} and endpoint <> 'job' then 0
        else coalesce(input_tokens, 0) + coalesce(output_tokens, 0) end) as tokens
    from sluice.requests where end_user in (${join(stored)}) and id >= ${firstRequestIdAt(first)} group by 1, 2, 3, 4`);
  return rows.flatMap((row) =>
    [customerScope(row.team, row.user_id), SHARED_SCOPE].map((scope) => ({
      ...row,
      id: customerId(customerCode(row.end_user), scope),
    })),
  );
}
