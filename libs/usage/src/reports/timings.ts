import { Injectable } from '@nestjs/common';
import { DAY_MS, firstRequestIdAt } from '@sluice/core';
import { Database, Sql, allOf, equals, join, sql } from '@sluice/storage';
import { IS_TIMED, Latencies, bucketSql } from '../ledger/latency';
import { Retention } from '../ledger/retention';
import { HOUR_MS, MODEL_OF_ROW, type Sums } from '../ledger/rollups';
import { eachTag, type UsageFilter } from './usage-query';

/** The most requests that one report reads in place of histograms that an earlier release did not keep. */
const MAX_ROWS_READ = 1_000_000;

/** A whole minute, hour or day, with its sums. */
interface Step extends Pick<Sums, 'requests' | 'histogram_requests'> {
  readonly from: number;
  readonly to: number;
}

interface Bucket {
  readonly ms: number;
  readonly durations: number;
  readonly first_tokens: number;
}

/** Reads how long providers took to answer, as histograms of all the requests that succeeded and were not cache hits. */
@Injectable()
export class Timings {
  constructor(
    private readonly database: Database,
    private readonly retention: Retention,
  ) {}

  /** A step whose times are not all known gets `undefined`, and never a part of them. */
  of(filter: Partial<UsageFilter>, steps: readonly Step[]): Promise<(Latencies | undefined)[]> {
    const queries = this.queries(filter, steps);
    return this.database.report(async (session) => {
      const found: (Latencies | undefined)[] = [];
      for (const [i, query] of queries.entries()) {
        if (steps[i]?.requests === 0) found.push(new Latencies());
        else found.push(query && toLatencies(await session.rows<Bucket>(query)));
      }
      return found;
    });
  }

  /** The newest steps have the first claim on the rows that may be read. */
  private queries(filter: Partial<UsageFilter>, steps: readonly Step[]): (Sql | undefined)[] {
    let rowsLeft = MAX_ROWS_READ;
    const queryFor = (step: Step): Sql | undefined => {
      const length = step.to - step.from;
      if (length < HOUR_MS) return this.fromRequests(filter, step);
      const span = filter.key_id === undefined ? length : HOUR_MS;
      const isKept = step.from >= this.retention.horizon;
      if (step.histogram_requests === step.requests)
        return isKept || span === DAY_MS ? fromHistograms(filter, step, span) : undefined;
      return isKept && (rowsLeft -= step.requests) >= 0 ? this.fromRequests(filter, step) : undefined;
    };
    return steps.toReversed().map(queryFor).reverse();
  }

  private fromRequests({ team, key_id, model, tag }: Partial<UsageFilter>, { from, to }: Step): Sql {
    const where = allOf(
      sql`r.id >= ${firstRequestIdAt(from)} and r.id < ${firstRequestIdAt(to)}`,
      new Sql(IS_TIMED),
      equals('team', team),
      equals('key_id', key_id),
      equals(MODEL_OF_ROW, model),
      tag !== undefined && sql`exists (select 1 from ${new Sql(eachTag(this.database.kind))} where t.value = ${tag})`,
    );
    return sql`select ${new Sql(bucketSql('duration_ms'))} as ms, count(*) as durations, 0 as first_tokens
      from sluice.requests as r where ${where} group by 1
      union all select ${new Sql(bucketSql('first_token_ms'))}, 0, count(*)
      from sluice.requests as r where ${where} and first_token_ms is not null group by 1`;
  }
}

function fromHistograms(
  { team, key_id = '', model, tag = '' }: Partial<UsageFilter>,
  { from, to }: Step,
  span: number,
): Sql {
  // Listing the starts lets the primary key be used as far as `key_id`.
  const starts = Array.from({ length: (to - from) / span }, (_, i) => from + i * span);
  const where = allOf(
    sql`span = ${span / 1000} and start in (${join(starts)}) and key_id = ${key_id} and tag = ${tag}`,
    equals('team', team),
    equals('model', model),
  );
  return sql`select ms, sum(durations) as durations, sum(first_tokens) as first_tokens
    from sluice.latency where ${where} group by ms`;
}

function toLatencies(buckets: readonly Bucket[]): Latencies {
  const latencies = new Latencies();
  for (const { ms, durations, first_tokens } of buckets) {
    latencies.durations.add(ms, durations);
    latencies.firstTokens.add(ms, first_tokens);
  }
  return latencies;
}
