import { Injectable } from '@nestjs/common';
import { firstRequestIdAt, timeOfRequest } from '@sluice/core';
import { Database, Sql, allOf, equals, sql } from '@sluice/storage';
import { deleteInBatches } from '../retention/retention.repository';
import { AttemptsSql } from '../rows/attempts.repository';
import { MINUTE_MS, type FailureTally } from './failure-tally';

const KEY = ['span', 'start', 'team', 'user_id', 'provider', 'target', 'outcome', 'status'];

const ON_CONFLICT = `on conflict (${KEY.join()}) do update set failures = old.failures + excluded.failures,
  last_at = case when excluded.last_at > old.last_at then excluded.last_at else old.last_at end,
  last_model = case when excluded.last_at > old.last_at then excluded.last_model else old.last_model end`;

/** Whose traffic to count, from when. */
export interface FailureFilter {
  readonly from: number;
  readonly team?: string;
  readonly user?: string;
}

/** The failed attempts at one provider in one step. The provider of refusals is the empty string. */
export interface StepFailures {
  readonly start: number;
  readonly provider: string;
  readonly failures: number;
}

export interface LastFailure {
  readonly provider: string;
  readonly target: string;
  readonly outcome: string;
  /** 0 if the provider sent none. */
  readonly status: number;
  readonly last_at: number;
  readonly last_model: string;
}

export interface ModelAttempts {
  readonly provider: string;
  readonly model: string;
  /** 1 if the client's name for the model matched a wildcard. */
  readonly is_wildcard: number;
  readonly attempts: number;
  readonly failures: number;
}

export interface RecentAttempts {
  /** The time from which the attempts are counted. */
  readonly from: number;
  readonly models: readonly ModelAttempts[];
}

/** The counts of refusals and failed attempts by minute, hour and day. */
@Injectable()
export class FailuresRepository {
  constructor(private readonly database: Database) {}

  async add(tally: FailureTally): Promise<void> {
    const columns = [...KEY, 'failures', 'last_at', 'last_model'];
    const insert = { table: 'sluice.failures', columns, then: ON_CONFLICT, rows: tally.toRows() };
    await this.database.use((session) => session.insertAll([insert]));
  }

  byStep(filter: FailureFilter & { readonly to: number }, span: number): Promise<StepFailures[]> {
    const query = sql`select start, provider, sum(failures) as failures from sluice.failures
      where span = ${span / 1000} and start >= ${filter.from} and start < ${filter.to} and ${isOwnedBy(filter)}
      group by start, provider`;
    return this.database.report((session) => session.rows(query));
  }

  /** Returns each target's last failure, from the sums of this length. */
  last(filter: FailureFilter, span: number): Promise<LastFailure[]> {
    const query = sql`select provider, target, outcome, status, last_at, last_model from (
        select *, row_number() over (partition by provider, target order by last_at desc) as place from sluice.failures
        where span = ${span / 1000} and start >= ${filter.from - (filter.from % span)} and last_at >= ${filter.from}
          and provider <> '' and ${isOwnedBy(filter)}) as ranked
      where place = 1`;
    return this.database.report((session) => session.rows(query));
  }

  /** Counts the attempts of the newest requests, of which it reads at most `limit`. */
  recentAttempts(filter: FailureFilter, limit: number): Promise<RecentAttempts> {
    const since = (id: string): Sql => sql`r.id >= ${id} and ${isOwnedBy(filter)}`;
    const first = firstRequestIdAt(filter.from);
    return this.database.report(async (session) => {
      const [oldest] = await session.rows<{ id: string }>(
        sql`select id from sluice.requests as r where ${since(first)} order by id desc limit 1 offset ${limit - 1}`,
      );
      const models = await session.rows<ModelAttempts>(sql`
        select a.value ->> 'provider' as provider, a.value ->> 'model' as model,
          case when model_pattern is null then 0 else 1 end as is_wildcard, count(*) as attempts,
          sum(case when a.value ->> 'outcome' = 'ok' then 0 else 1 end) as failures
        from sluice.requests as r ${new Sql(new AttemptsSql(this.database.kind).joins)}
        where ${since(oldest?.id ?? first)} and endpoint <> 'job' and a.value ->> 'outcome' <> 'cancelled'
        group by 1, 2, 3`);
      return { from: oldest ? timeOfRequest(oldest.id) : filter.from, models };
    });
  }

  /** The daily counts are kept permanently. */
  async deleteBefore(time: number): Promise<void> {
    const where = sql`span in (${MINUTE_MS / 1000}, 3600) and start < ${time}`;
    await deleteInBatches(this.database, 'sluice.failures', KEY.join(), where);
  }
}

function isOwnedBy({ team, user }: FailureFilter): Sql {
  return allOf(equals('team', team), equals('user_id', user));
}
